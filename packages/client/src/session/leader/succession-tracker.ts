import { equalBytes } from '@noble/curves/utils.js'
import { type LogicalClock, type HandoverOffer, isLater } from '@sotto/protocol'
import { clockOf, clampClock, eraAfter, type LeaderState } from '../leader-state.ts'

/** For so long after taking the lead, a later state that a member shows is taken whole. */
const OPEN_MS = 30_000
/** Time for those who are present to knock, and show what they hold. */
const SETTLE_MS = 3000

/**
 * `handover`: another leader may have decided things that this one does not know.
 * `link`: somebody came by a link that this leader does not know.
 */
export type SuccessionWarning = 'handover' | 'link'

type Offered = NonNullable<HandoverOffer['snapshot']>

export interface SuccessionTrackerOptions {
  initialState: LeaderState
  session: Uint8Array
  era: number
  /** A person has just chosen to lead on this device. */
  chosen: boolean
  /** The ledger is a whole copy of the last leader's, made on this connection. */
  replicated: boolean
  now(): number
  date(): number
}

/** Where a leader's state stands in the order of all the meeting's states, and what it may have missed. */
export class SuccessionTracker {
  /** That of the ledger which it began with. */
  readonly start: LogicalClock
  /** The last state that it is known to build on. */
  base: LogicalClock
  /** Nobody else has been let in, who could have shown a later state. */
  alone = true
  era: number
  /** Someone who has stayed in the meeting has shown that `base` was the last state. */
  confirmed = false
  readonly warnings = new Set<SuccessionWarning>()
  readonly #options: SuccessionTrackerOptions
  readonly #chosenEra: number
  #count: number
  #firstLedAt: number | undefined
  #ledAt = -Infinity
  #othersMayHaveLed = false
  #serversEra = 0
  #membersEra = 0

  constructor(options: SuccessionTrackerOptions) {
    this.#options = options
    this.start = clockOf(options.initialState)
    this.base = options.initialState.base ?? this.start
    this.era = options.era
    this.#count = this.start[1]
    this.#chosenEra = options.chosen ? options.era : 0
    if (options.initialState.incomplete) this.warnings.add('handover')
  }

  /** An era begins only when the lead is granted. */
  get clock(): LogicalClock {
    return [this.hasLed ? this.era : this.start[0], this.#count]
  }

  get hasLed(): boolean {
    return this.#firstLedAt !== undefined
  }

  get inAdoptionWindow(): boolean {
    return this.#options.now() - this.#ledAt < OPEN_MS
  }

  /** Whether a member who comes now can still show that the state which they hold was the last. */
  get inConfirmationWindow(): boolean {
    return this.#options.now() - this.#ledAt <= SETTLE_MS
  }

  /** Call at each cue. A doubt, once raised, is for a person to dismiss. */
  checkForGaps(): void {
    if (this.inConfirmationWindow) return
    const missedEra = this.#serversEra > this.#latestEra || this.#membersEra > this.base[0]
    if (missedEra || (this.#othersMayHaveLed && !this.confirmed)) this.warnings.add('handover')
    this.#othersMayHaveLed = false
    this.#serversEra = this.#membersEra = 0
  }

  countChange(): void {
    this.#count++
  }

  /** Each time that the lead is granted. `lastEra` is the server's word, which can only add a doubt. */
  handleLeadGranted(resumed: boolean, lastEra: number, othersMayHaveLed: boolean): void {
    const briefed = this.#options.replicated && !this.hasLed
    if (resumed && this.hasLed) return
    this.#ledAt = this.#options.now()
    this.#firstLedAt ??= this.#ledAt
    this.confirmed = briefed
    this.#othersMayHaveLed = othersMayHaveLed
    this.#serversEra = lastEra === this.era ? 0 : lastEra
  }

  isUnseen({ session, clock }: Omit<Offered, 'current'>): boolean {
    const isOwn =
      equalBytes(session, this.#options.session) ||
      (clock[0] === this.start[0] && !isLater(clock, this.start))
    return !isOwn && isLater(clock, this.base)
  }

  /** Takes the last snapshot of another member who comes in. One who was disconnected may have missed a whole era. */
  confirm({ clock: [era], current }: Offered): void {
    this.confirmed ||= this.inConfirmationWindow && era >= this.base[0] && current
  }

  /** A member has shown that somebody led in that era. Another may yet show what was decided in it. */
  noteEra(era: number): void {
    this.#membersEra = Math.max(this.#membersEra, era)
  }

  /** For an era that this leader's own key has signed: whether its owner has since moved to another device. */
  isSupersededBy(era: number): boolean {
    const justChosen = this.#options.chosen && this.#ledAt === this.#firstLedAt && this.inAdoptionWindow
    return !justChosen && era > Math.max(this.#latestEra, this.#chosenEra)
  }

  adopt(clock: LogicalClock, current: boolean): void {
    const date = this.#options.date()
    this.confirmed &&= current
    this.base = clampClock(clock, date)
    if (this.era <= this.base[0]) this.era = eraAfter(this.base[0], date)
    this.countChange()
  }

  get #latestEra(): number {
    return Math.max(this.start[0], this.base[0])
  }
}
