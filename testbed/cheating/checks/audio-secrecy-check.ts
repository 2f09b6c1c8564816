import type { SimulatedPerson } from '../../simulation/simulated-person.ts'
import type { SimulatedTab } from '../../simulation/simulated-tab.ts'
import type { Admission, AudioKey, Moment } from '../ground-truth.ts'
import { type CheckedMeeting, InvariantCheck, type SentFrame } from './invariant-check.ts'
import type { ScreenHistory } from './screen-history.ts'

/** A sender's screen showed that someone had lost the key. */
interface KeyLossClaim {
  sender: SimulatedTab
  /** Someone who left and is admitted after this moment is a newcomer. For a removal it is infinite. */
  asOf: Moment
}

/** Checks that nobody can decrypt audio whose sender's screen shows them as having lost the key. */
export class AudioSecrecyCheck extends InvariantCheck {
  readonly #screens: ScreenHistory
  /** Kept for each key, because a key can be delivered to someone after audio has been sent under it. */
  readonly #claims = new Map<AudioKey, Map<SimulatedPerson, KeyLossClaim>>()

  constructor(meeting: CheckedMeeting, screens: ScreenHistory) {
    super(meeting)
    this.#screens = screens
  }

  override sent(sender: SimulatedTab, { key, silent }: SentFrame): void {
    const { truth, coverage } = this.meeting
    const lost = silent ? [] : this.#screens.lostBy(sender)
    if (lost.length === 0) return
    coverage.count('checked', 'frames of speech after someone had lost the key')
    const claims = this.#claims.get(key) ?? new Map<SimulatedPerson, KeyLossClaim>()
    this.#claims.set(key, claims)
    for (const person of lost) {
      const asOf = truth.knowsRemoved(sender, person) ? Infinity : this.#screens.momentOf(sender)
      if (asOf > (claims.get(person)?.asOf ?? 0)) claims.set(person, { sender, asOf })
    }
    for (const holder of [{ person: key.maker.person, moment: 0 }, ...key.holders])
      this.keyDelivered(key, holder)
  }

  override keyDelivered(key: AudioKey, { person, moment }: Pick<Admission, 'person' | 'moment'>): void {
    const claim = this.#claims.get(key)?.get(person)
    if (!claim || moment > claim.asOf) return
    this.meeting.violate(
      'secrecy',
      `${person.name} ${moment === 0 ? 'made' : 'holds'} key ${key.number}, under which ${claim.sender.label} spoke with no warning, ` +
        (claim.asOf === Infinity ? 'knowing of their removal' : 'with a screen that showed them gone'),
    )
  }
}
