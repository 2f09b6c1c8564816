import { bytesToHex, equalBytes, hexToBytes } from '@noble/curves/utils.js'
import {
  compactCopy,
  type Handover,
  type HandoverOffer,
  type Knock,
  LIMITS,
  list,
  Membership,
  pack,
  Removal,
  ROSTER_ENTRY_BYTES,
  type SignedSnapshot,
  type Snapshot,
  snapshotBytes,
  Ticket,
  unpack,
  type Welcome,
} from '@sotto/protocol'
import { z } from 'zod'
import { digestOf } from '../../crypto/digest.ts'

/** A snapshot holds chat, so it is never stored. */
const Stored = z.object({
  version: z.literal(1),
  ticket: Ticket.optional(),
  membership: Membership.optional(),
  removals: list(Removal, LIMITS.carriedRemovals),
})

/** The sizes of a packed removal, of a handover's other fields, and of the message around it. */
const BYTES = { removal: 184, rest: 512, encapsulation: 1280 }

/** No other leader can have taken over within this time after a snapshot. */
const CURRENT_MS = 5000

/** A handover as it was when a knock described it, and the size that it is padded to. */
export interface PreparedHandover {
  handover: Handover
  size: number
}

/**
 * Keeps what leaders have signed, to hand to the next leader: the last snapshot, removals, a membership and a
 * ticket. A server can then hide a removal from a new leader only by keeping out every member who saw it.
 */
export class HandoverEvidence {
  ticket: Ticket | undefined
  #membership: Membership | undefined
  /** By the key that was removed. The latest comes last. */
  readonly #removals = new Map<string, Removal>()
  #last: { signed: SignedSnapshot; snapshot: Snapshot; at: number; interrupted: boolean } | undefined
  #packed: string | undefined

  constructor(packed: string | undefined) {
    const kept = unpack(Stored, hexToBytes(packed ?? ''))
    this.ticket = kept?.ticket
    this.#membership = kept?.membership
    for (const removal of kept?.removals ?? []) this.#removals.set(bytesToHex(removal.key), removal)
  }

  get packed(): string {
    const stored = { version: 1, ticket: this.ticket, membership: this.#membership }
    return (this.#packed ??= bytesToHex(pack({ ...stored, removals: [...this.#removals.values()] })))
  }

  /** The era of the last snapshot or, after a reload, of the last welcome. */
  get era(): number | undefined {
    return this.#last?.snapshot.clock[0] ?? this.#membership?.era
  }

  disconnect(): void {
    if (this.#last) this.#last.interrupted = true
  }

  handleWelcome({ ticket, membership }: Welcome): void {
    this.ticket = ticket
    this.#membership = membership
    this.#packed = undefined
  }

  /** The host's signature on a removal is preferred to a co-host's, which a revocation would void. */
  handleSnapshot(signed: SignedSnapshot, snapshot: Snapshot, meetingKey: Uint8Array, now: number): void {
    this.#last = { signed, snapshot, at: now, interrupted: false }
    for (const removal of snapshot.removals) {
      const kept = this.#removals.get(bytesToHex(removal.key))
      const downgrades =
        kept && equalBytes(kept.leaderKey, meetingKey) && !equalBytes(removal.leaderKey, meetingKey)
      if (!kept || !(downgrades || equalBytes(kept.signature, removal.signature)))
        this.addRemoval(compactCopy(removal))
    }
  }

  hasRemoval(key: string): boolean {
    return this.#removals.has(key)
  }

  addRemoval(removal: Removal): void {
    this.#removals.set(bytesToHex(removal.key), removal)
    if (this.#removals.size > LIMITS.carriedRemovals)
      this.#removals.delete(this.#removals.keys().next().value!)
    this.#packed = undefined
  }

  clear(): void {
    this.ticket = this.#membership = this.#last = this.#packed = undefined
    this.#removals.clear()
  }

  /** The padded size depends only on the numbers of people and of removals, which the server knows. */
  prepare(messageBytes: number, now: number): PreparedHandover & Pick<Knock, 'membership' | 'offer'> {
    const removals = [...this.#removals].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, removal]) => removal)
    const leastSize = BYTES.rest + BYTES.removal * removals.length
    const last = this.#last
    const fullSize = leastSize + snapshotBytes((last?.snapshot.roster.length ?? 0) / ROSTER_ENTRY_BYTES)
    const current = last !== undefined && (!last.interrupted || now - last.at < CURRENT_MS)
    // A snapshot that does not fit is still offered, so that the leader knows that it lacks something.
    const snapshot = fullSize + BYTES.encapsulation <= messageBytes ? last?.signed : undefined
    const handover = { snapshot, current, removals }
    const offer: HandoverOffer = {
      hash: digestOf('handover hash', handover),
      snapshot: last && { session: last.signed.session, clock: last.snapshot.clock, current },
      removals: removals.length > 0 ? digestOf('removals hash', removals) : undefined,
    }
    return {
      handover,
      size: Math.max(snapshot ? fullSize : leastSize, pack(handover).length + 4),
      membership: this.#membership,
      offer: offer.snapshot || offer.removals ? offer : undefined,
    }
  }
}
