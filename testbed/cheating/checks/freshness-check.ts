// A screen says whom the key has been taken from only as of its last snapshot. So it must warn when that is old.
import type { CheatedMeeting } from '../cheated-meeting.ts'
import type { Check } from './check.ts'

const PROMISED_MS = 10_000
/** A client looks at its clock once a second. */
const NOTICING_MS = 1200

export class FreshnessCheck implements Check {
  readonly #world: CheatedMeeting

  constructor(world: CheatedMeeting) {
    this.#world = world
  }

  step(): void {
    const world = this.#world
    for (const tab of world.honestTabs) {
      const news = world.observer.read.get(tab)
      if (!news || tab.screen.phase !== 'joined' || tab.leads || tab.asleep) continue
      if (world.now < Math.max(news.at + PROMISED_MS, tab.wokeAt) + NOTICING_MS) continue
      world.coverage.count('checked', 'screens whose news was over 10 s old')
      if (!tab.screen.hostAway)
        world.violate(
          'freshness',
          `${tab.label} shows news that is ${world.now - news.at} ms old, with no warning`,
        )
    }
  }
}
