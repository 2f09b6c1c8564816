// A screen says whom the key has been taken from only as of its last snapshot. So it must warn when that is old.
import type { Check, CheckedMeeting } from './check.ts'

const PROMISED_MS = 10_000
/** A client looks at its clock once a second. */
const NOTICING_MS = 1200

export class FreshnessCheck implements Check {
  readonly #meeting: CheckedMeeting

  constructor(meeting: CheckedMeeting) {
    this.#meeting = meeting
  }

  step(): void {
    const meeting = this.#meeting
    for (const tab of meeting.honestTabs) {
      const published = meeting.truth.read.get(tab)
      if (!published || tab.screen.phase !== 'joined' || tab.leads || tab.asleep) continue
      if (meeting.now < Math.max(published.at + PROMISED_MS, tab.wokeAt) + NOTICING_MS) continue
      meeting.coverage.count('checked', 'screens whose news was over 10 s old')
      if (!tab.screen.hostAway)
        meeting.violate(
          'freshness',
          `${tab.label} shows news that is ${meeting.now - published.at} ms old, with no warning`,
        )
    }
  }
}
