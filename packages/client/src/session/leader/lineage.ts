import { type Clock, type HandoverOffer, isLater } from '@sotto/protocol'
import { equalBytes } from '../crypto.ts'
import { clockOf, credibleClock, eraAfter, type Ledger } from '../ledger.ts'

/** For so long after taking the lead, a later state that a member shows is taken whole. */
const OPEN_MS = 30_000
/** Time for those who are present to knock, and show what they hold. */
const SETTLE_MS = 3000

/**
 * `handover`: another leader may have decided things that this one does not know.
 * `link`: somebody came by a link that this leader does not know.
 */
export type Doubt = 'handover' | 'link'

type Offered = NonNullable<HandoverOffer['snapshot']>

export interface LineageOptions {
  ledger: Ledger
  session: Uint8Array
  era: number
  /** A person has just chosen to lead on this device. */
  chosen: boolean
  /** The ledger is a whole copy of the last leader's, made on this connection. */
  briefed: boolean
  now(): number
  date(): number
}

/** Where a leader's state stands in the order of all the meeting's states, and what it may have missed. */
export class Lineage {
  /** The state that it began from, or has since adopted. */
  base: Clock
  era: number
  readonly doubts = new Set<Doubt>()
  readonly #options: LineageOptions
  readonly #chosenEra: number
  #count: number
  #firstLedAt: number | undefined
  #ledAt = -Infinity
  /** Until someone who has stayed in the meeting shows the last state that there was. */
  #unconfirmed = false
  #serversEra = 0

  constructor(options: LineageOptions) {
    this.#options = options
    this.base = clockOf(options.ledger)
    this.era = options.era
    this.#count = this.base[1]
    this.#chosenEra = options.chosen ? options.era : 0
    if (options.ledger.incomplete) this.doubts.add('handover')
  }

  /** An era begins only when the lead is granted. */
  get clock(): Clock {
    return [this.hasLed ? this.era : this.base[0], this.#count]
  }

  get hasLed(): boolean {
    return this.#firstLedAt !== undefined
  }

  get isOpen(): boolean {
    return this.#options.now() - this.#ledAt < OPEN_MS
  }

  get mayBeLost(): Doubt[] {
    const settled = this.hasLed && this.#options.now() - this.#ledAt > SETTLE_MS
    const behind = settled && (this.#unconfirmed || this.#serversEra > this.base[0])
    return [...new Set<Doubt>([...(behind ? (['handover'] as const) : []), ...this.doubts])]
  }

  dismissDoubts(): void {
    this.doubts.clear()
    this.#unconfirmed = false
    this.#serversEra = 0
  }

  advance(): void {
    this.#count++
  }

  /** Each time that the lead is granted. `lastEra` is the server's word, which can only add a doubt. */
  lead(resumed: boolean, lastEra: number, othersMayHaveLed: boolean): void {
    const briefed = this.#options.briefed && !this.hasLed
    this.#ledAt = this.#options.now()
    this.#firstLedAt ??= this.#ledAt
    if (resumed) return
    this.#unconfirmed = othersMayHaveLed && !briefed
    this.#serversEra = lastEra === this.#options.era ? 0 : lastEra
  }

  isNews({ session, clock }: Offered): boolean {
    return !equalBytes(session, this.#options.session) && isLater(clock, this.base)
  }

  /** Takes the last snapshot of another member who comes in. */
  confirm({ clock }: Offered): void {
    if (clock[0] >= this.base[0]) this.#unconfirmed = false
  }

  /** For a snapshot that this leader's own key has signed: whether its owner has since moved to another device. */
  isSupersededBy([era]: Clock): boolean {
    const justChosen = this.#options.chosen && this.#ledAt === this.#firstLedAt && this.isOpen
    return !justChosen && era > Math.max(this.base[0], this.#chosenEra)
  }

  adopt(clock: Clock): void {
    const date = this.#options.date()
    this.base = credibleClock(clock, date)
    if (this.era <= this.base[0]) this.era = eraAfter(this.base[0], date)
    this.advance()
  }
}
