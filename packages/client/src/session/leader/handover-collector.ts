import { bytesToHex, equalBytes } from '@noble/curves/utils.js'
import { Handover, type HandoverOffer, handoverTranscript, unpackPadded } from '@sotto/protocol'
import { digestOf } from '../../crypto/digest.ts'
import { createHpkeKeys, openWith, type Sealed } from '../../crypto/hpke.ts'
import type { LeaderOptions } from './leader-options.ts'
import { signAsLeader } from './statements.ts'
import type { SuccessionTracker } from './succession-tracker.ts'
import type { SealedKnock } from './waiting-room.ts'

/** A knock that does not open waits this many snapshots for a handover that brings its link. */
const UNOPENED_SNAPSHOTS = 10
const HASHES_KEPT = 4096

interface HandoverCollectorOptions extends LeaderOptions {
  succession: SuccessionTracker
  adopt(handover: Handover, knock: SealedKnock): void
  release(knock: SealedKnock): void
}

interface HeldKnock {
  knock: SealedKnock
  offer: HandoverOffer | undefined
  requested: boolean
  snapshotsWaited: number
}

/**
 * Asks members for the snapshots and removals that their knocks offer, and holds each knock back until those
 * arrive. A welcome thus proves that the leader has seen what that member holds: a server that drops a
 * handover to hide a removal also keeps that member out. Of many with one offer, one is asked at a time.
 */
export class HandoverCollector {
  readonly #options: HandoverCollectorOptions
  /** By seat. */
  readonly #held = new Map<number, HeldKnock>()
  /** Identifies the handovers, and the lists of removals, that have arrived. */
  readonly #received = new Set<string>()
  #keys: ReturnType<typeof createHpkeKeys> | undefined

  constructor(options: HandoverCollectorOptions) {
    this.#options = options
  }

  get pending(): boolean {
    return this.#held.size > 0
  }

  /** Whether the offer describes something that the leader has not seen. */
  isWanted({ hash, snapshot, removals }: HandoverOffer): boolean {
    if (this.#received.has(this.#idOf(hash))) return false
    if (snapshot && this.#options.succession.isUnseen(snapshot)) return true
    return removals !== undefined && !this.#received.has(this.#idOf(removals))
  }

  /** `offer` is undefined for a knock that does not open. */
  hold(knock: SealedKnock, offer: HandoverOffer | undefined): void {
    const held = { knock, offer, requested: false, snapshotsWaited: 0 }
    const offeredAlready =
      offer &&
      [...this.#held.values()].some((other) => other.offer && equalBytes(other.offer.hash, offer.hash))
    this.#held.set(knock.seat, held)
    if (!offeredAlready) this.#request(held)
  }

  /** Asks one more member for each offer. Otherwise one who never answers could keep the rest out. */
  handleSnapshotRequest(): void {
    const requested = new Set<string>()
    for (const held of this.#held.values()) {
      if (!held.offer && ++held.snapshotsWaited > UNOPENED_SNAPSHOTS) this.#release(held)
      if (!held.offer || held.requested || requested.has(bytesToHex(held.offer.hash))) continue
      requested.add(bytesToHex(held.offer.hash))
      this.#request(held)
    }
  }

  receive(seat: number, sealed: Sealed): void {
    const held = this.#held.get(seat)
    if (held?.requested) this.#options.track(this.#open(held, sealed))
  }

  forget(seat: number): void {
    this.#held.delete(seat)
  }

  clear(): void {
    this.#held.clear()
  }

  /** The charter decides which signatures count, so after it changes, the same offer is requested again. */
  #idOf(hash: Uint8Array): string {
    return `${this.#options.trust.credentials!.charter.version} ${bytesToHex(hash)}`
  }

  #request(held: HeldKnock): void {
    const { meeting, send, track } = this.#options
    const { seat, knockHash } = held.knock
    held.requested = true
    track(
      (this.#keys ??= createHpkeKeys()).then(({ hpkeKey }) => {
        const signed = signAsLeader(this.#options, handoverTranscript(meeting, knockHash, hpkeKey))
        send({ type: 'handover-request', seat, hpkeKey, signed })
      }),
    )
  }

  async #open(held: HeldKnock, sealed: Sealed): Promise<void> {
    const { hpkeKey, hpkeKeys } = await this.#keys!
    const info = handoverTranscript(this.#options.meeting, held.knock.knockHash, hpkeKey)
    const plain = await openWith(hpkeKeys, info, sealed)
    const handover = plain && unpackPadded(Handover, plain)
    if (!handover || this.#held.get(held.knock.seat) !== held) return
    // Anyone can encrypt to the leader. Without the knock's signed hash, a server could send an empty one.
    const hash = digestOf('handover hash', handover)
    if (held.offer && !equalBytes(hash, held.offer.hash)) return
    if (this.#received.size > HASHES_KEPT) this.#received.clear()
    this.#received.add(this.#idOf(hash)).add(this.#idOf(digestOf('removals hash', handover.removals)))
    this.#options.adopt(handover, held.knock)
    for (const other of new Set(this.#held.values()))
      if (other === held || (other.offer && !this.isWanted(other.offer))) this.#release(other)
    this.#options.changed()
  }

  #release({ knock }: HeldKnock): void {
    this.#held.delete(knock.seat)
    this.#options.release(knock)
  }
}
