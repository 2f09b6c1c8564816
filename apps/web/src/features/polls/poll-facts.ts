import type { Decided, PollView } from '@sotto/client'
import { t } from '@sotto/protocol'
import { formatDate } from '../../ui/common/format.ts'

export const isRunning = ({ stage }: PollView): boolean => stage !== 'result' && stage !== 'failed'

export const isOpen = ({ stage }: PollView): boolean => stage === 'keys' || stage === 'voting'

export const isWeighted = ({ roll }: PollView): boolean => roll.some(({ weight }) => weight !== 1)

/** A tab takes no part in these. */
export const isForScripts = ({ question }: PollView): boolean => question.kind === 'vector'

export const isTeller = ({ trustees }: PollView): boolean => trustees.some(({ me }) => me)

/** Only for a poll that has a result. */
export const decidedOf = ({ question, rule, tally, verdict }: PollView): Decided => ({
  question,
  rule,
  tally: tally!,
  verdict: verdict!,
})

/** A record can give any number as its date, and `Intl` throws on one that is out of range. */
export const dateOf = ({ date }: PollView): string =>
  Number.isNaN(new Date(date).getTime()) ? t('an unknown date') : formatDate(date)
