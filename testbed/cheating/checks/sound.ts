// No sound can be read by someone whom its sender's screen shows as having lost the key.
import type { Admission, Key, Moment } from '../observer.ts'
import type { Person } from '../person.ts'
import type { Tab } from '../tab.ts'
import type { World } from '../world.ts'
import type { Check, SentFrame } from './check.ts'

/** A sender's screen said that someone had lost the key. */
interface Assurance {
  sender: Tab
  /** Someone who left, and is let in after this, is a newcomer. A removal holds for ever. */
  asOf: Moment
}

export class SoundCheck implements Check {
  readonly #world: World
  /** A key can be handed to someone after sound has gone under it. */
  readonly #assurances = new Map<Key, Map<Person, Assurance>>()

  constructor(world: World) {
    this.#world = world
  }

  sent(sender: Tab, { key, silent }: SentFrame): void {
    const { observer, screens, coverage } = this.#world
    const lost = silent ? [] : screens.lostBy(sender)
    if (lost.length === 0) return
    coverage.count('checked', 'frames of speech after someone had lost the key')
    const assurances = this.#assurances.get(key) ?? new Map<Person, Assurance>()
    this.#assurances.set(key, assurances)
    for (const person of lost) {
      const asOf = observer.knowsRemoved(sender, person) ? Infinity : screens.momentOf(sender)
      if (asOf > (assurances.get(person)?.asOf ?? 0)) assurances.set(person, { sender, asOf })
    }
    for (const holder of [{ person: key.maker.person, moment: 0 }, ...key.holders]) this.handed(key, holder)
  }

  handed(key: Key, { person, moment }: Pick<Admission, 'person' | 'moment'>): void {
    const assurance = this.#assurances.get(key)?.get(person)
    if (!assurance || moment > assurance.asOf) return
    this.#world.violate(
      'secrecy',
      `${person.name} ${moment === 0 ? 'made' : 'holds'} key ${key.number}, under which ${assurance.sender.label} spoke with no warning, ` +
        (assurance.asOf === Infinity ? 'knowing of their removal' : 'with a screen that showed them gone'),
    )
  }
}
