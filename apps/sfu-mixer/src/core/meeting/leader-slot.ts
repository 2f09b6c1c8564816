import { equalBytes } from '@noble/curves/utils.js'
import { type Charter, type EntryMessage, mayLead, type OfType, type Presence, viewOf } from '@sotto/protocol'
import type { Seat } from './seat-table.ts'

export type Claim = OfType<EntryMessage, 'lead'>

type Holder = Pick<Claim, 'key' | 'session' | 'era'>

export interface LeaderSlotState {
  charter: Charter
  term: number
  presence: Presence
  holder: Holder
  seized: boolean
}

/** A leader who has let so many cues go by counts as away, though its socket may take far longer to time out. */
const PATIENCE_CUES = 8
const LAST_TERM = 0xffff_ffff
const LAST_ERA = Number.MAX_SAFE_INTEGER

/**
 * Who leads one meeting. The server only keeps order here: members check for themselves that a leader has the right.
 * Terms decide between two who each believe that they led last, as after a restart or a split.
 */
export class LeaderSlot {
  charter: Charter
  seat: Seat | undefined
  term = 0
  /** Whoever leads, or led last. */
  #holder: Holder | undefined
  #seized = false
  #missedCues = 0
  /** Set once another node has had the chair, to that node's word on the leader. */
  #elsewhere: Presence | undefined

  constructor(charter: Charter) {
    this.charter = charter
  }

  /** What another node needs in order to judge a claim. */
  get state(): LeaderSlotState {
    const { charter, term, presence } = this
    return { charter, term, presence, holder: this.#holder!, seized: this.#seized }
  }

  get lastEra(): number {
    return this.#holder?.era ?? 0
  }

  /** Tells apart the epochs of leaders who know nothing of each other. */
  get sessionTag(): number {
    return viewOf(this.#holder!.session).getUint32(0)
  }

  /** Takes the word of the node that has the chair. */
  follow({ term, presence, holder, seized }: LeaderSlotState): void {
    this.seat = undefined
    this.term = term
    this.#holder = holder
    this.#seized = seized
    this.#elsewhere = presence
  }

  get presence(): Presence {
    if (this.#elsewhere) return this.#elsewhere
    if (!this.seat || this.#missedCues > PATIENCE_CUES) return 'host-away'
    return this.isHost(this.#holder!.key) ? 'hosted' : 'co-hosted'
  }

  isHost(key: Uint8Array): boolean {
    return equalBytes(key, this.charter.meetingKey)
  }

  isHeldBy(key: Uint8Array): boolean {
    return this.#holder !== undefined && equalBytes(key, this.#holder.key)
  }

  /** Whether the leader's certificate has expired or been revoked. */
  hasLapsed(date: number): boolean {
    return this.seat !== undefined && !mayLead(this.charter, this.#holder!.key, date)
  }

  /** Whether it comes by itself from a device whose owner has since moved to another, and leads there. */
  isSuperseded({ key, session, era, evenIfEnded }: Claim): boolean {
    if (!this.isHeldBy(key) || evenIfEnded || this.presence === 'host-away') return false
    return era < this.#holder!.era && !equalBytes(session, this.#holder!.session)
  }

  /** For a claim by someone whom the charter allows. */
  grants({ key, reason, term }: Claim): boolean {
    const vacant = this.presence === 'host-away'
    if (!this.#holder || this.isHeldBy(key)) return true
    if (reason === 'resume') return term > this.term && (vacant || !this.#seized)
    return reason === 'seize' ? this.isHost(key) : vacant
  }

  /** Gives whether that session was the last to lead, and did so here. */
  take(seat: Seat, { key, session, reason, term, era: claimed, evenIfEnded }: Claim): boolean {
    // A device that its owner has just chosen is the later one, even if its clock is slow.
    const era = this.isHeldBy(key)
      ? Math.max(claimed, Math.min(LAST_ERA, this.lastEra + Number(evenIfEnded ?? false)))
      : claimed
    const resumed = !this.#elsewhere && equalBytes(session, this.#holder?.session ?? new Uint8Array())
    this.#elsewhere = undefined
    this.#seized = this.isHost(key) && (reason === 'seize' || (this.#seized && this.isHeldBy(key)))
    this.term = Math.min(LAST_TERM, Math.max(this.term, term) + Number(reason !== 'resume'))
    // Copies, which do not keep the whole of a socket's buffer alive.
    this.#holder = { key: Uint8Array.from(key), session: Uint8Array.from(session), era }
    this.seat = seat
    this.#missedCues = 0
    return resumed
  }

  raiseEra(era: number): void {
    if (this.#holder) this.#holder = { ...this.#holder, era: Math.max(era, this.#holder.era) }
  }

  cued(): void {
    this.#missedCues++
  }

  answered(): void {
    this.#missedCues = 0
  }
}
