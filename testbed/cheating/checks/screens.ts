import type { Moment } from '../observer.ts'
import type { Person } from '../person.ts'
import type { Tab } from '../tab.ts'
import type { World } from '../world.ts'
import type { Check } from './check.ts'

export function rowOf({ screen }: Tab, person: Person): Tab['screen']['me'] {
  return screen.people.find(({ name }) => person.goesBy(name))
}

/** Whether a screen warns that this person may hold the key, though they have left. */
export function warnsOf({ screen }: Tab, person: Person): boolean {
  const { count, names } = screen.absentKeyHolders
  return screen.changingKeys || count > names.length || names.some((name) => person.goesBy(name))
}

/** Remembers whom each screen has listed. */
export class Screens implements Check {
  readonly #world: World
  readonly #drawnAt = new Map<Tab, Moment>()
  readonly #everListed = new Map<Tab, Set<Person>>()

  constructor(world: World) {
    this.#world = world
  }

  redrawn(tab: Tab): void {
    const listed = this.#everListed.get(tab) ?? new Set()
    for (const person of this.#world.people) if (rowOf(tab, person)) listed.add(person)
    this.#everListed.set(tab, listed)
    this.#drawnAt.set(tab, this.#world.observer.nextMoment())
  }

  /** The moment as of which a screen lists people. A leader's shows its own state, and a member's the last snapshot. */
  momentOf(tab: Tab): Moment {
    return (tab.leads ? this.#drawnAt.get(tab) : this.#world.observer.read.get(tab)?.moment) ?? 0
  }

  /** Those who, by this screen, have lost the key. Whoever it knows to be removed has, even if it lists them again. */
  lostBy(tab: Tab): Person[] {
    const gone = (person: Person): boolean =>
      this.#everListed.get(tab)?.has(person) === true && !rowOf(tab, person)
    return this.#world.people.filter(
      (person) =>
        person !== tab.person &&
        (this.#world.observer.knowsRemoved(tab, person) || gone(person)) &&
        !warnsOf(tab, person),
    )
  }
}
