import { equalBytes } from '@noble/curves/utils.js'
import {
  type Charter,
  compactCopy,
  type EntryMessage,
  mayLead,
  type OfType,
  type Presence,
  viewOf,
} from '@sotto/protocol'
import type { Seat } from './seat-table.ts'

export type Claim = OfType<EntryMessage, 'lead'>

type Holder = Pick<Claim, 'key' | 'session' | 'era'>

export interface LeaderArbiterState {
  charter: Charter
  term: number
  presence: Presence
  holder: Holder
  seized: boolean
}

/** A leader who ignores more snapshot requests counts as away. Its socket may time out much later. */
const MAX_MISSED_REQUESTS = 8
const MAX_TERM = 0xffff_ffff
const MAX_ERA = Number.MAX_SAFE_INTEGER

/**
 * Decides who leads a meeting. The server only arbitrates, and members verify a leader's right themselves.
 * After a restart or a partition, the higher term wins between two who each believe that they led last.
 */
export class LeaderArbiter {
  charter: Charter
  /** The leader's seat, if it is on this node. */
  seat: Seat | undefined
  term = 0
  /** Snapshot requests since the leader's last command. */
  missedRequests = 0
  /** The key to which the leader has offered the lead. */
  offeredTo: Uint8Array | undefined
  /** The current or most recent leader. */
  #holder: Holder | undefined
  /** The host took the lead by force, so an earlier leader cannot resume while the host is present. */
  #seized = false
  /** While another node has the leader, the presence that this node has learned from it. */
  #remotePresence: Presence | undefined

  constructor(charter: Charter) {
    this.charter = charter
  }

  get state(): LeaderArbiterState {
    const { charter, term, presence } = this
    return { charter, term, presence, holder: this.#holder!, seized: this.#seized }
  }

  get lastEra(): number {
    return this.#holder?.era ?? 0
  }

  /** Distinguishes the epochs of two leaders who are unaware of each other. */
  get sessionTag(): number {
    return viewOf(this.#holder!.session).getUint32(0)
  }

  /** Adopts the state of the node that has the leader. */
  follow({ term, presence, holder, seized }: LeaderArbiterState): void {
    if (term !== this.term) this.offeredTo = undefined
    this.seat = undefined
    this.term = term
    this.#holder = holder
    this.#seized = seized
    this.#remotePresence = presence
  }

  get presence(): Presence {
    if (this.#remotePresence) return this.#remotePresence
    if (!this.seat || this.missedRequests > MAX_MISSED_REQUESTS) return 'host-away'
    return this.isHost(this.#holder!.key) ? 'hosted' : 'co-hosted'
  }

  isHost(key: Uint8Array): boolean {
    return equalBytes(key, this.charter.meetingKey)
  }

  isHeldBy(key: Uint8Array): boolean {
    return this.#holder !== undefined && equalBytes(key, this.#holder.key)
  }

  hasLapsed(date: number): boolean {
    return this.seat !== undefined && !mayLead(this.charter, this.#holder!.key, date)
  }

  /** Whether the claim is an automatic reconnect from a device whose owner now leads from another. */
  isSuperseded({ key, session, era, evenIfEnded }: Claim): boolean {
    if (!this.isHeldBy(key) || evenIfEnded || this.presence === 'host-away') return false
    return era < this.#holder!.era && !equalBytes(session, this.#holder!.session)
  }

  /** The caller has checked that the charter allows this key to lead. */
  grants({ key, reason, term }: Claim): boolean {
    const vacant = this.presence === 'host-away'
    if (!this.#holder || this.isHeldBy(key)) return true
    if (reason === 'resume') return term > this.term && (vacant || !this.#seized)
    return reason === 'seize'
      ? this.isHost(key)
      : vacant || (this.offeredTo !== undefined && equalBytes(key, this.offeredTo))
  }

  /** Returns whether the same session led last, and did so on this node. */
  assign(seat: Seat, { key, session, reason, term, era: claimed, evenIfEnded }: Claim): boolean {
    // A device that its owner has just chosen gets the later era, even if its clock is slow.
    const era = this.isHeldBy(key)
      ? Math.max(claimed, Math.min(MAX_ERA, this.lastEra + Number(evenIfEnded ?? false)))
      : claimed
    const resumed = !this.#remotePresence && equalBytes(session, this.#holder?.session ?? new Uint8Array())
    this.#remotePresence = this.offeredTo = undefined
    this.#seized = this.isHost(key) && (reason === 'seize' || (this.#seized && this.isHeldBy(key)))
    this.term = Math.min(MAX_TERM, Math.max(this.term, term) + Number(reason !== 'resume'))
    this.#holder = compactCopy({ key, session, era })
    this.seat = seat
    this.missedRequests = 0
    return resumed
  }

  raiseEra(era: number): void {
    if (this.#holder) this.#holder = { ...this.#holder, era: Math.max(era, this.#holder.era) }
  }
}
