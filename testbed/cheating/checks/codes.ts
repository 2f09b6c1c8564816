// Two screens with the same security code have the same leader and the same keys, and the voice uses those keys.
import type { Key } from '../observer.ts'
import type { Tab } from '../tab.ts'
import type { World } from '../world.ts'
import type { Check, SentFrame } from './check.ts'

/**
 * A code stands for the one key, and so the one leader, that it was made from. Holding each screen to that holds any two
 * to each other, even two that show it at different times.
 */
export class CodeCheck implements Check {
  readonly #world: World
  readonly #firstKeys = new Map<Tab, Key>()

  constructor(world: World) {
    this.#world = world
  }

  sent(tab: Tab, { key, silent }: SentFrame): void {
    const world = this.#world
    const { securityCode, changingKeys, people } = tab.screen
    if (securityCode === undefined && silent) return
    if (!this.#firstKeys.has(tab)) this.#firstKeys.set(tab, key)
    world.coverage.count(
      'checked',
      `frames held against the code, under ${this.#firstKeys.get(tab) === key ? 'a first' : 'a later'} key`,
    )
    const shown = world.observer.keysByCode.get(securityCode ?? '')
    if (shown !== key)
      world.violate(
        'security code',
        `${tab.label} shows the code of key ${shown?.number}, and sends under key ${key.number}`,
      )
    const leader = people.find((row) => row.leader)
    if (leader && !changingKeys && !key.maker.person.goesBy(leader.name))
      world.violate(
        'security code',
        `${tab.label} shows ${leader.name} as the leader, beside the code of a key that ${key.maker.label} made`,
      )
  }
}
