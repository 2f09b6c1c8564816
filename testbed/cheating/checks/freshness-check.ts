import { InvariantCheck } from './invariant-check.ts'

const PROMISED_MS = 10_000
/** A client checks its clock once a second, so it may notice this much later. */
const NOTICING_MS = 1200

/** Checks that a screen warns when its last snapshot is too old to show who has lost the key. */
export class FreshnessCheck extends InvariantCheck {
  protected readonly invariant = 'freshness'

  override step(): void {
    const { meeting } = this
    for (const tab of meeting.honestTabs) {
      const published = meeting.truth.read.get(tab)
      if (!published || tab.screen.phase !== 'joined' || tab.leads || tab.asleep) continue
      if (meeting.now < Math.max(published.at + PROMISED_MS, tab.wokeAt) + NOTICING_MS) continue
      this.count('screens whose news was over 10 s old')
      if (!tab.screen.hostAway)
        this.violate(`${tab.name} shows news that is ${meeting.now - published.at} ms old, with no warning`)
    }
  }
}
