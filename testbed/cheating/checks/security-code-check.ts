import type { SimulatedTab } from '../../simulation/simulated-tab.ts'
import type { AudioKey } from '../ground-truth.ts'
import { InvariantCheck, type SentFrame } from './invariant-check.ts'

/**
 * Checks that a screen's security code belongs to the key that its audio is sent under, and to the leader
 * that it shows. Any two screens with the same code therefore have the same key and leader, even at different
 * times.
 */
export class SecurityCodeCheck extends InvariantCheck {
  protected readonly invariant = 'security code'
  readonly #firstKeys = new Map<SimulatedTab, AudioKey>()

  override sent(tab: SimulatedTab, { key, silent }: SentFrame): void {
    const { securityCode, changingKeys, people } = tab.screen
    if (securityCode === undefined && silent) return
    if (!this.#firstKeys.has(tab)) this.#firstKeys.set(tab, key)
    this.count(
      `frames held against the code, under ${this.#firstKeys.get(tab) === key ? 'a first' : 'a later'} key`,
    )
    const shown = this.meeting.truth.keysByCode.get(securityCode ?? '')
    if (shown !== key)
      this.violate(`${tab.name} shows the code of key ${shown?.number}, and sends under key ${key.number}`)
    const leader = people.find((entry) => entry.leader)
    if (leader && !changingKeys && !key.maker.person.goesBy(leader.name))
      this.violate(
        `${tab.name} shows ${leader.name} as the leader, beside the code of a key that ${key.maker.name} made`,
      )
  }
}
