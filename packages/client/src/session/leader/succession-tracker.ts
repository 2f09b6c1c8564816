import { equalBytes } from '@noble/curves/utils.js'
import { type HandoverOffer, isLater, type LogicalClock } from '@sotto/protocol'
import { clampClock, clockOf, eraAfter } from '../leader-state.ts'
import type { LeaderOptions } from './leader-options.ts'

/** For this long after taking the lead, a leader adopts all of a later state that a member shows. */
const ADOPTION_WINDOW_MS = 30_000
/** Time for the members who are connected to knock, and show which state they saw last. */
const CONFIRMATION_WINDOW_MS = 3000

/**
 * `handover`: another leader may have decided things that this one does not know.
 * `link`: somebody came by a link that this leader does not know.
 */
export type SuccessionWarning = 'handover' | 'link'

type OfferedSnapshot = NonNullable<HandoverOffer['snapshot']>

/**
 * Keeps a leader's logical clock, and tracks whether it may have missed other leaders' decisions. A server
 * can hide a leader's whole era from the next one, so only members can confirm that there is no gap.
 */
export class SuccessionTracker {
  /** The clock of the state that this leader began with. */
  readonly start: LogicalClock
  /** The clock of the latest state that this leader's own is known to include. */
  base: LogicalClock
  /** True until someone else is admitted, who could have shown a later state. */
  alone = true
  era: number
  /** Whether a member who stayed connected has shown that `base` was the last state. */
  confirmed = false
  readonly warnings = new Set<SuccessionWarning>()
  readonly #options: LeaderOptions
  #count: number
  #firstLedAt: number | undefined
  #ledAt = -Infinity
  #othersMayHaveLed = false
  #eraFromServer = 0
  #eraFromMembers = 0

  constructor(options: LeaderOptions) {
    this.#options = options
    this.start = clockOf(options.initialState)
    this.base = options.initialState.base ?? this.start
    this.era = options.era
    this.#count = this.start[1]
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
    return this.#options.now() - this.#ledAt < ADOPTION_WINDOW_MS
  }

  /** Whether a member who knocks at this moment can still confirm that their state was the last. */
  get inConfirmationWindow(): boolean {
    return this.#options.now() - this.#ledAt <= CONFIRMATION_WINDOW_MS
  }

  /** Call for each snapshot. Only a person dismisses a warning. */
  checkForGaps(): void {
    if (this.inConfirmationWindow) return
    const missedEra = this.#eraFromServer > this.#latestEra || this.#eraFromMembers > this.base[0]
    if (missedEra || (this.#othersMayHaveLed && !this.confirmed)) this.warnings.add('handover')
    this.#othersMayHaveLed = false
    this.#eraFromServer = this.#eraFromMembers = 0
  }

  countChange(): void {
    this.#count++
  }

  /** `lastEra` is the server's word. A lie can add a warning, and changes nothing else. */
  handleLeadGranted(resumed: boolean, lastEra: number, othersMayHaveLed: boolean): void {
    const replicated = this.#options.replicated && !this.hasLed
    if (resumed && this.hasLed) return
    this.#ledAt = this.#options.now()
    this.#firstLedAt ??= this.#ledAt
    this.confirmed = replicated
    this.#othersMayHaveLed = othersMayHaveLed
    this.#eraFromServer = lastEra === this.era ? 0 : lastEra
  }

  /** Whether that state is another session's, and later than all that this leader's state includes. */
  isUnseen({ session, clock }: Omit<OfferedSnapshot, 'current'>): boolean {
    const isOwn =
      equalBytes(session, this.#options.session) ||
      (clock[0] === this.start[0] && !isLater(clock, this.start))
    return !isOwn && isLater(clock, this.base)
  }

  /** A member's last snapshot confirms nothing if they were disconnected, and may have missed an era. */
  confirm({ clock: [era], current }: OfferedSnapshot): void {
    this.confirmed ||= this.inConfirmationWindow && era >= this.base[0] && current
  }

  /** A member has proved that somebody led in this era. Another member may yet hand over its state. */
  noteEra(era: number): void {
    this.#eraFromMembers = Math.max(this.#eraFromMembers, era)
  }

  /** Whether this leader's own key, signing in `era`, shows a move to another device. A device just chosen stays. */
  isSupersededBy(era: number): boolean {
    const { chosen, era: firstEra } = this.#options
    const justChosen = chosen && this.#ledAt === this.#firstLedAt && this.inAdoptionWindow
    return !justChosen && era > Math.max(this.#latestEra, chosen ? firstEra : 0)
  }

  /** Continues from an adopted state, in a later era than its own. */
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
