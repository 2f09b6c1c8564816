// Whether a poll can be held, and if not, which field is at fault.
import { bytesToHex } from '@noble/curves/utils.js'
import {
  POLL_LIMITS,
  type PollNotice,
  type PollPerson,
  type Question,
  type Rule,
  sanitizeSingleLine,
} from '@sotto/protocol'
import { stepsTo } from './count/steps.ts'
import { ballotsByVoter, isShowOfHands, LONGEST_VECTOR, majorityOf } from './notice.ts'

const grouped = (value: number): string => value.toLocaleString('en')
const isWithin = (count: number, least: number, most: number): boolean =>
  Number.isInteger(count) && count >= least && count <= most

export function textProblem(field: string, text: string, limit: number): string | undefined {
  const { length } = sanitizeSingleLine(text)
  if (length === 0) return `${field} is blank.`
  return length > limit ? `${field} has ${length} characters, and can have at most ${limit}.` : undefined
}

function optionsProblem(question: Extract<Question, { options: unknown }>): string | undefined {
  const isElection = question.kind === 'election'
  const [field, { least, most }] = isElection
    ? ['Candidate', POLL_LIMITS.candidates]
    : ['Option', POLL_LIMITS.options]
  const options = question.options.map(sanitizeSingleLine)
  if (!isWithin(options.length, least, most))
    return `Give from ${least} to ${most} ${field.toLowerCase()}s. There ${options.length === 1 ? 'is' : 'are'} ${options.length}.`
  for (const [i, option] of options.entries()) {
    const problem = textProblem(`${field} ${i + 1}`, option, POLL_LIMITS.optionLength)
    if (problem) return problem
    if (options.indexOf(option) < i)
      return `${field}s ${options.indexOf(option) + 1} and ${i + 1} are the same. Make them all different.`
  }
  return isElection && !isWithin(question.seats, 1, options.length)
    ? `The seats are a whole number from 1 to ${options.length}, the number of candidates.`
    : undefined
}

function rangeProblem(question: Extract<Question, { min: number }>): string | undefined {
  const { magnitude, steps } = POLL_LIMITS
  if (![question.min, question.max].every((end) => Math.abs(end) <= magnitude))
    return `The lowest and the highest number must be within ±${grouped(magnitude)}.`
  if (!(question.min < question.max)) return 'The lowest number must be below the highest.'
  if (question.kind === 'vector')
    return isWithin(question.length, 1, LONGEST_VECTOR)
      ? undefined
      : `One poll can average from 1 to ${grouped(LONGEST_VECTOR)} numbers.`
  if (question.step === undefined) return undefined
  if (!(question.step > 0 && Number.isFinite(question.step))) return 'The step must be above 0.'
  const { whole, exact } = stepsTo(question, question.max)
  if (!exact) return 'The step must lead from the lowest number exactly to the highest.'
  return whole > steps
    ? `The step is too small: a range can have at most ${grouped(steps)} steps.`
    : undefined
}

function ruleProblem({ fraction: [part, whole], quorum, absent }: Rule): string | undefined {
  const { denominator, totalWeight } = POLL_LIMITS
  if (!isWithin(whole, 1, denominator) || !isWithin(part, 1, whole))
    return `The fraction is two whole numbers up to ${grouped(denominator)}, such as 3/5, and at most 1.`
  if (!isWithin(quorum, 0, totalWeight)) return `The quorum is a whole number, up to ${grouped(totalWeight)}.`
  return isWithin(absent, 0, totalWeight)
    ? undefined
    : `The number of absent members is a whole number, up to ${grouped(totalWeight)}.`
}

/** Why this question cannot be put, if it cannot. The message names the field. */
export function questionProblem(question: Question, rule: Rule, showOfHands: boolean): string | undefined {
  if (showOfHands && question.kind !== 'motion' && question.kind !== 'choice')
    return 'A show of hands is for yes or no, or for one of several options.'
  return (
    textProblem('The question', question.text, POLL_LIMITS.questionLength) ??
    ('options' in question ? optionsProblem(question) : undefined) ??
    ('min' in question ? rangeProblem(question) : undefined) ??
    ruleProblem(rule)
  )
}

function rollProblem(notice: PollNotice): string | undefined {
  const { roll, question } = notice
  const {
    voters: { most, least: leastSecret },
    proxies,
    totalWeight,
  } = POLL_LIMITS
  const voters = [...ballotsByVoter(notice).values()]
  const least = isShowOfHands(notice) ? 1 : leastSecret
  if (voters.length < least || roll.length > most)
    return `This poll needs from ${least} to ${most} voters${roll.length > most ? ', counting proxies' : ''}.`
  const own = roll.filter(({ proxyFor }) => proxyFor === undefined)
  if (new Set(own.map(({ member }) => member)).size < own.length) return 'Nobody can be on the roll twice.'
  const represented = roll.flatMap(({ proxyFor }) => proxyFor ?? [])
  const twice = represented.find((name, i) => represented.indexOf(name) < i)
  if (twice) return `There are two proxies for ${twice}. If they are two people, tell their names apart.`
  if (represented.length > 0 && question.kind === 'vector') return 'An average has no proxies.'
  if (voters.some((ballots) => ballots.filter((index) => roll[index]!.proxyFor).length > proxies))
    return `One person can hold at most ${proxies} proxies.`
  const light = roll.find(({ weight }) => !Number.isInteger(weight) || weight < 1)
  if (light) return `The weight of ${light.proxyFor ?? light.name} must be a whole number, and at least 1.`
  return roll.reduce((sum, { weight }) => sum + weight, 0) > totalWeight
    ? `The weights can add up to at most ${grouped(totalWeight)}.`
    : undefined
}

function trusteesProblem(notice: PollNotice): string | undefined {
  const { trustees, threshold, question } = notice
  const { least, most } = POLL_LIMITS.trustees
  const { length } = trustees
  if (isShowOfHands(notice)) return length + threshold > 0 ? 'A show of hands has no tellers.' : undefined
  if (!isWithin(length, least, most))
    return `A secret ballot needs from ${least} to ${most} tellers (trustees).`
  if (new Set(trustees.map(({ member }) => member)).size < length) return 'Nobody can be a teller twice.'
  if (question.kind === 'vector')
    return threshold === length ? undefined : 'An average needs all of its trustees to open it.'
  return isWithin(threshold, majorityOf(length), length)
    ? undefined
    : `From ${majorityOf(length)} to ${length} tellers can be needed to open the result: more than half.`
}

/** One member has one name and one key throughout, and no two members have the same key. */
function isConsistent(people: readonly PollPerson[]): boolean {
  const count = (of: (person: PollPerson) => unknown): number => new Set(people.map(of)).size
  const whole = count(({ member, key, name }) => `${member} ${bytesToHex(key)} ${name}`)
  return whole === count(({ member }) => member) && whole === count(({ key }) => bytesToHex(key))
}

/** Why this poll cannot be held, if it cannot. The leader checks this, and each member checks again. */
export function noticeProblem(notice: PollNotice): string | undefined {
  return (
    questionProblem(notice.question, notice.rule, isShowOfHands(notice)) ??
    rollProblem(notice) ??
    trusteesProblem(notice) ??
    (isConsistent([...notice.roll, ...notice.trustees]) ? undefined : 'Two people have the same key.')
  )
}
