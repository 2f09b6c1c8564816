import type { SimulatedPerson } from '../../simulation/simulated-person.ts'
import type { SimulatedTab } from '../../simulation/simulated-tab.ts'
import type { Moment } from '../ground-truth.ts'
import type { Check, CheckedMeeting } from './check.ts'

export function rosterEntryOf(
  { screen }: SimulatedTab,
  person: SimulatedPerson,
): SimulatedTab['screen']['me'] {
  return screen.people.find(({ name }) => person.goesBy(name))
}

/** Whether a screen warns that this person may hold the key, though they have left. */
export function warnsOf({ screen }: SimulatedTab, person: SimulatedPerson): boolean {
  const { count, names } = screen.absentKeyHolders
  return screen.changingKeys || count > names.length || names.some((name) => person.goesBy(name))
}

/** Remembers whom each screen has listed. */
export class ScreenHistory implements Check {
  readonly #meeting: CheckedMeeting
  readonly #renderedAt = new Map<SimulatedTab, Moment>()
  readonly #everListed = new Map<SimulatedTab, Set<SimulatedPerson>>()

  constructor(meeting: CheckedMeeting) {
    this.#meeting = meeting
  }

  rendered(tab: SimulatedTab): void {
    const listed = this.#everListed.get(tab) ?? new Set()
    for (const person of this.#meeting.people) if (rosterEntryOf(tab, person)) listed.add(person)
    this.#everListed.set(tab, listed)
    this.#renderedAt.set(tab, this.#meeting.truth.nextMoment())
  }

  /** The moment as of which a screen lists people. A leader's shows its own state, and a member's the last snapshot. */
  momentOf(tab: SimulatedTab): Moment {
    return (tab.leads ? this.#renderedAt.get(tab) : this.#meeting.truth.read.get(tab)?.moment) ?? 0
  }

  /** Those who, by this screen, have lost the key. Whoever it knows to be removed has, even if it lists them again. */
  lostBy(tab: SimulatedTab): SimulatedPerson[] {
    const gone = (person: SimulatedPerson): boolean =>
      this.#everListed.get(tab)?.has(person) === true && !rosterEntryOf(tab, person)
    return this.#meeting.people.filter(
      (person) =>
        person !== tab.person &&
        (this.#meeting.truth.knowsRemoved(tab, person) || gone(person)) &&
        !warnsOf(tab, person),
    )
  }
}
