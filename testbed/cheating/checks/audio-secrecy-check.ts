// No sound can be read by someone whom its sender's screen shows as having lost the key.
import type { Admission, AudioKey, Moment } from '../ground-truth.ts'
import type { SimulatedPerson } from '../../simulation/simulated-person.ts'
import type { SimulatedTab } from '../../simulation/simulated-tab.ts'
import type { CheatedMeeting } from '../cheated-meeting.ts'
import type { Check, SentFrame } from './check.ts'

/** A sender's screen said that someone had lost the key. */
interface Assurance {
  sender: SimulatedTab
  /** Someone who left, and is let in after this, is a newcomer. A removal holds for ever. */
  asOf: Moment
}

export class AudioSecrecyCheck implements Check {
  readonly #meeting: CheatedMeeting
  /** A key can be handed to someone after sound has gone under it. */
  readonly #assurances = new Map<AudioKey, Map<SimulatedPerson, Assurance>>()

  constructor(meeting: CheatedMeeting) {
    this.#meeting = meeting
  }

  sent(sender: SimulatedTab, { key, silent }: SentFrame): void {
    const { truth, screens, coverage } = this.#meeting
    const lost = silent ? [] : screens.lostBy(sender)
    if (lost.length === 0) return
    coverage.count('checked', 'frames of speech after someone had lost the key')
    const assurances = this.#assurances.get(key) ?? new Map<SimulatedPerson, Assurance>()
    this.#assurances.set(key, assurances)
    for (const person of lost) {
      const asOf = truth.knowsRemoved(sender, person) ? Infinity : screens.momentOf(sender)
      if (asOf > (assurances.get(person)?.asOf ?? 0)) assurances.set(person, { sender, asOf })
    }
    for (const holder of [{ person: key.maker.person, moment: 0 }, ...key.holders]) this.handed(key, holder)
  }

  handed(key: AudioKey, { person, moment }: Pick<Admission, 'person' | 'moment'>): void {
    const assurance = this.#assurances.get(key)?.get(person)
    if (!assurance || moment > assurance.asOf) return
    this.#meeting.violate(
      'secrecy',
      `${person.name} ${moment === 0 ? 'made' : 'holds'} key ${key.number}, under which ${assurance.sender.label} spoke with no warning, ` +
        (assurance.asOf === Infinity ? 'knowing of their removal' : 'with a screen that showed them gone'),
    )
  }
}
