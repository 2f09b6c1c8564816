import { type RetrievalMethod, type Settings, subroundMsOf } from '@sotto/protocol'
import { type CpuDemand, NO_DEMAND, transportDemand } from '../cpu-demand.ts'
import { methodFor, PIR_SCHEMES, pirCostOf } from './index.ts'

export interface LinesShape {
  /** Present while lines are on: the people on other nodes, who have mailboxes too, and the host's choice. */
  lines?: { elsewhere: number; method?: RetrievalMethod }
}

export function linesDemand(shape: LinesShape & { settings: Settings; people: number }): CpuDemand {
  const { settings, people, lines } = shape
  if (!lines && !settings.switchboard) return NO_DEMAND
  const mailboxes = Math.max(1, people + (lines?.elsewhere ?? 0))
  const method = methodFor(mailboxes, lines?.method)
  const [scheme, subroundMs] = [PIR_SCHEMES[method], subroundMsOf(method)]
  const databaseCores = scheme.workMicros(mailboxes).database / (1000 * subroundMs)
  return {
    mixing: people * pirCostOf(method, mailboxes).cores + databaseCores,
    ...transportDemand(people, scheme.answerBytes(mailboxes), subroundMs),
  }
}
