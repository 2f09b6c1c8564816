import { hexToBytes, randomBytes } from '@noble/curves/utils.js'
import {
  LIMITS,
  PollNotice,
  type PollPerson,
  type Question,
  type Rule,
  sanitizeSingleLine,
  t,
  UserError,
} from '@sotto/protocol'
import type { LeaderContext } from '../../session/leader/leader-feature.ts'
import { SIMPLE_MAJORITY } from './count/verdict.ts'
import { majorityOf } from './notice.ts'
import { noticeProblem, textProblem } from './notice-problems.ts'

export const USUAL_TRUSTEES = 5

/** People are identified by their member numbers. */
export interface PollPlan {
  question: Question
  /** By default a simple majority of the votes cast. Abstentions count only towards a base of `present` or `roll`. */
  rule?: Partial<Rule>
  /** Everyone sees each vote at once, and there are no trustees. */
  showOfHands?: boolean
  /** By default, everyone but the bots. */
  voters?: readonly number[]
  /** Anyone who is not listed has a weight of 1. */
  weights?: ReadonlyMap<number, number>
  /** For each person who is represented: their name, who casts their ballot, and their weight if it is not 1. */
  proxies?: readonly { name: string; holder: number; weight?: number }[]
  /** By default, the first five voters. */
  trustees?: readonly number[]
  /** How many trustees it takes to open the result. It is more than half of them, and by default just that. */
  threshold?: number
}

/** Throws a UserError that names the field, if the plan cannot be met. */
export function noticeFor(plan: PollPlan, { roster, trust, date }: LeaderContext): PollNotice {
  const { question, showOfHands, weights, proxies = [] } = plan
  const person = (member: number): PollPerson => {
    const { name, record } = roster.requireSeated(member)
    return { member, name, key: hexToBytes(record.signingKey) }
  }
  const voters = plan.voters ?? roster.present.filter((one) => !one.bot).map(({ record }) => record.member)
  const trustees = showOfHands ? [] : (plan.trustees ?? voters.slice(0, USUAL_TRUSTEES))
  const usualThreshold = question.kind === 'vector' ? trustees.length : majorityOf(trustees.length)
  const {
    fraction = SIMPLE_MAJORITY.fraction,
    of = 'cast',
    abstentions = of !== 'cast',
    quorum = 0,
    absent = 0,
  } = plan.rule ?? {}
  const notice: PollNotice = {
    nonce: randomBytes(16),
    date: Math.floor(date()),
    question: {
      ...question,
      text: sanitizeSingleLine(question.text),
      ...('options' in question && { options: question.options.map(sanitizeSingleLine) }),
    },
    rule: { fraction, of, abstentions, quorum, absent },
    roll: [
      ...voters.map((member) => ({ ...person(member), weight: weights?.get(member) ?? 1 })),
      ...proxies.map(({ name, holder, weight = 1 }) => ({
        ...person(holder),
        weight,
        proxyFor: sanitizeSingleLine(name),
      })),
    ],
    trustees: trustees.map(person),
    threshold: showOfHands ? 0 : (plan.threshold ?? usualThreshold),
    chairs: showOfHands
      ? [trust.credentials!.charter.meetingKey, ...trust.coHosts.map((key) => hexToBytes(key))]
      : [],
  }
  const { data, error } = PollNotice.safeParse(notice)
  const nameProblems = proxies.map(({ name }, i) => textProblem('proxy', name, LIMITS.nameLength, i + 1))
  const problem = nameProblems.find(Boolean) ?? noticeProblem(notice)
  // The question's schema holds only its limits.
  const code = error?.issues[0]!.path[0] === 'question' ? 'limit' : 'invalid'
  if (problem) throw new UserError(code, problem)
  if (!data)
    throw new UserError(
      'invalid',
      t('The poll’s {field} is not valid.', { field: error.issues[0]!.path.join(' ') }),
    )
  return data
}
