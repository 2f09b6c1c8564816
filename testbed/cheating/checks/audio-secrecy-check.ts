import type { SimulatedPerson } from '../../simulation/simulated-person.ts'
import type { SimulatedTab } from '../../simulation/simulated-tab.ts'
import type { Admission, AudioKey, Moment } from '../ground-truth.ts'
import { InvariantCheck, type SentFrame } from './invariant-check.ts'
import { rosterEntryOf, warnsOf } from './screen-readings.ts'

/** A sender's screen showed that someone had lost the key. */
interface KeyLossClaim {
  sender: SimulatedTab
  /** Someone who left and is admitted after this moment is a newcomer. For a removal it is infinite. */
  asOf: Moment
}

/** Checks that nobody can decrypt audio whose sender's screen shows them as having lost the key. */
export class AudioSecrecyCheck extends InvariantCheck {
  protected readonly invariant = 'secrecy'
  readonly #renderedAt = new Map<SimulatedTab, Moment>()
  readonly #everListed = new Map<SimulatedTab, Set<SimulatedPerson>>()
  /** Kept for each key, because a key can be delivered to someone after audio has been sent under it. */
  readonly #claims = new Map<AudioKey, Map<SimulatedPerson, KeyLossClaim>>()

  override rendered(tab: SimulatedTab): void {
    const listed = this.#everListed.get(tab) ?? new Set()
    for (const person of this.meeting.people) if (rosterEntryOf(tab, person)) listed.add(person)
    this.#everListed.set(tab, listed)
    this.#renderedAt.set(tab, this.meeting.truth.nextMoment())
  }

  override sent(sender: SimulatedTab, { key, silent }: SentFrame): void {
    const { truth } = this.meeting
    const lost = silent ? [] : this.#lostBy(sender)
    if (lost.length === 0) return
    this.count('frames of speech after someone had lost the key')
    const claims = this.#claims.get(key) ?? new Map<SimulatedPerson, KeyLossClaim>()
    this.#claims.set(key, claims)
    // A screen's list of people dates from a leader's last render, or from a member's last snapshot.
    const listedAt = (sender.leads ? this.#renderedAt.get(sender) : truth.read.get(sender)?.moment) ?? 0
    for (const person of lost) {
      const asOf = truth.knowsRemoved(sender, person) ? Infinity : listedAt
      if (asOf > (claims.get(person)?.asOf ?? 0)) claims.set(person, { sender, asOf })
    }
    for (const holder of [{ person: key.maker.person, moment: 0 }, ...key.holders])
      this.keyDelivered(key, holder)
  }

  override keyDelivered(key: AudioKey, { person, moment }: Pick<Admission, 'person' | 'moment'>): void {
    const claim = this.#claims.get(key)?.get(person)
    if (!claim || moment > claim.asOf) return
    this.violate(
      `${person.name} ${moment === 0 ? 'made' : 'holds'} key ${key.number}, under which ${claim.sender.name} spoke with no warning, ` +
        (claim.asOf === Infinity ? 'knowing of their removal' : 'with a screen that showed them gone'),
    )
  }

  /** Those whom this screen shows as having lost the key. A removal counts even if they are relisted. */
  #lostBy(tab: SimulatedTab): SimulatedPerson[] {
    const { people, truth } = this.meeting
    const gone = (person: SimulatedPerson): boolean =>
      this.#everListed.get(tab)?.has(person) === true && !rosterEntryOf(tab, person)
    return people.filter(
      (person) =>
        person !== tab.person && (truth.knowsRemoved(tab, person) || gone(person)) && !warnsOf(tab, person),
    )
  }
}
