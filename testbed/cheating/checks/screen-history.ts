import type { SimulatedPerson } from '../../simulation/simulated-person.ts'
import type { SimulatedTab } from '../../simulation/simulated-tab.ts'
import type { Moment } from '../ground-truth.ts'
import { InvariantCheck } from './invariant-check.ts'

export function rosterEntryOf(
  { screen }: SimulatedTab,
  person: SimulatedPerson,
): SimulatedTab['screen']['me'] {
  return screen.people.find(({ name }) => person.goesBy(name))
}

/** Whether a screen warns that this person, who has left, may still hold the key. */
export function warnsOf({ screen }: SimulatedTab, person: SimulatedPerson): boolean {
  const { count, names } = screen.absentKeyHolders
  return screen.changingKeys || count > names.length || names.some((name) => person.goesBy(name))
}

/** Remembers whom each screen has ever listed, to tell whom it shows as gone. */
export class ScreenHistory extends InvariantCheck {
  readonly #renderedAt = new Map<SimulatedTab, Moment>()
  readonly #everListed = new Map<SimulatedTab, Set<SimulatedPerson>>()

  override rendered(tab: SimulatedTab): void {
    const listed = this.#everListed.get(tab) ?? new Set()
    for (const person of this.meeting.people) if (rosterEntryOf(tab, person)) listed.add(person)
    this.#everListed.set(tab, listed)
    this.#renderedAt.set(tab, this.meeting.truth.nextMoment())
  }

  /** When a screen's list of people dates from: a leader's last render, or a member's last snapshot. */
  momentOf(tab: SimulatedTab): Moment {
    return (tab.leads ? this.#renderedAt.get(tab) : this.meeting.truth.read.get(tab)?.moment) ?? 0
  }

  /** Those whom this screen shows as having lost the key. A removal counts even if they are relisted. */
  lostBy(tab: SimulatedTab): SimulatedPerson[] {
    const gone = (person: SimulatedPerson): boolean =>
      this.#everListed.get(tab)?.has(person) === true && !rosterEntryOf(tab, person)
    return this.meeting.people.filter(
      (person) =>
        person !== tab.person &&
        (this.meeting.truth.knowsRemoved(tab, person) || gone(person)) &&
        !warnsOf(tab, person),
    )
  }
}
