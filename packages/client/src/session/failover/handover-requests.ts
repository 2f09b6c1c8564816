import { bytesToHex, equalBytes } from '@noble/curves/utils.js'
import {
  Handover,
  type HandoverOffer,
  handoverTranscript,
  type LeaderMessage,
  unpackPadded,
} from '@sotto/protocol'
import { digestOf } from '../../crypto/digest.ts'
import { createHpkeKeys, openWith, type Sealed } from '../../crypto/hpke.ts'
import type { Handovers } from '../leader/catch-up.ts'
import type { SealedKnock } from '../leader/waiting-room.ts'
import type { StatementSigner } from '../leader/statement-signer.ts'

/** Someone whose knock could not be opened has this many cues in which to show why. */
const UNOPENED_CUES = 10
const HASHES_KEPT = 4096

export interface HandoverRequestsOptions {
  meeting: Uint8Array
  statements: StatementSigner
  /** Whether that snapshot is later than what the leader began from. */
  isNews(snapshot: NonNullable<HandoverOffer['snapshot']>): boolean
  /** What a signature is worth depends on it, so what was taken under another is asked for again. */
  charterVersion(): number
  take(handover: Handover, knock: SealedKnock): void
  /** The knock need wait no longer. */
  release(knock: SealedKnock): void
  changed(): void
  send: (message: LeaderMessage) => void
  track: (work: Promise<void>) => void
}

interface Held {
  knock: SealedKnock
  /** Nothing if the knock could not be opened. */
  offer: HandoverOffer | undefined
  asked: boolean
  cues: number
}

/**
 * Holds back each knock that offers something which the leader may not know, until that has been handed over. So a welcome
 * tells a member that this leader has seen what they hold. Of many who offer the same, one is asked at a time.
 */
export class HandoverRequests implements Handovers {
  readonly #options: HandoverRequestsOptions
  readonly #held = new Map<number, Held>()
  /** The hashes of handovers, and of lists of removals, that have been taken. */
  readonly #taken = new Set<string>()
  #keys: ReturnType<typeof createHpkeKeys> | undefined

  constructor(options: HandoverRequestsOptions) {
    this.#options = options
  }

  get pending(): boolean {
    return this.#held.size > 0
  }

  isWanted({ hash, snapshot, removals }: HandoverOffer): boolean {
    if (this.#taken.has(this.#nameOf(hash))) return false
    return Boolean(
      (snapshot && this.#options.isNews(snapshot)) || (removals && !this.#taken.has(this.#nameOf(removals))),
    )
  }

  /** With no offer, the knock may be by a link that a later leader made, which the handover would bring. */
  hold(knock: SealedKnock, offer: HandoverOffer | undefined): void {
    const held = { knock, offer, asked: false, cues: 0 }
    const askedAlready =
      offer &&
      [...this.#held.values()].some((other) => other.offer && equalBytes(other.offer.hash, offer.hash))
    this.#held.set(knock.seat, held)
    if (!askedAlready) this.#ask(held)
  }

  /** Whoever was asked may never answer, so at each cue one more is asked for each offer. */
  handleSnapshotRequest(): void {
    const asked = new Set<string>()
    for (const held of this.#held.values()) {
      if (!held.offer && ++held.cues > UNOPENED_CUES) this.#release(held)
      if (!held.offer || held.asked || asked.has(bytesToHex(held.offer.hash))) continue
      asked.add(bytesToHex(held.offer.hash))
      this.#ask(held)
    }
  }

  receive(seat: number, sealed: Sealed): void {
    const held = this.#held.get(seat)
    if (held?.asked) this.#options.track(this.#open(held, sealed))
  }

  forget(seat: number): void {
    this.#held.delete(seat)
  }

  clear(): void {
    this.#held.clear()
  }

  #nameOf(hash: Uint8Array): string {
    return `${this.#options.charterVersion()} ${bytesToHex(hash)}`
  }

  #ask(held: Held): void {
    const { meeting, statements, send, track } = this.#options
    const { seat, knockHash } = held.knock
    held.asked = true
    track(
      (this.#keys ??= createHpkeKeys()).then(({ hpkeKey }) => {
        const signed = statements.sign(handoverTranscript(meeting, knockHash, hpkeKey))
        send({ type: 'handover-request', seat, hpkeKey, signed })
      }),
    )
  }

  async #open(held: Held, sealed: Sealed): Promise<void> {
    const { hpkeKey, hpkeKeys } = await this.#keys!
    const info = handoverTranscript(this.#options.meeting, held.knock.knockHash, hpkeKey)
    const plain = await openWith(hpkeKeys, info, sealed)
    const handover = plain && unpackPadded(Handover, plain)
    if (!handover || this.#held.get(held.knock.seat) !== held) return
    const hash = digestOf('handover hash', handover)
    if (held.offer && !equalBytes(hash, held.offer.hash)) return
    if (this.#taken.size > HASHES_KEPT) this.#taken.clear()
    this.#taken.add(this.#nameOf(hash)).add(this.#nameOf(digestOf('removals hash', handover.removals)))
    this.#options.take(handover, held.knock)
    for (const other of new Set(this.#held.values()))
      if (other === held || (other.offer && !this.isWanted(other.offer))) this.#release(other)
    this.#options.changed()
  }

  #release({ knock }: Held): void {
    this.#held.delete(knock.seat)
    this.#options.release(knock)
  }
}
