// Whether a poll can be held, and if not, which field is at fault.
import { bytesToHex } from '@noble/curves/utils.js'
import {
  grouped,
  phrase,
  POLL_LIMITS,
  type PollNotice,
  type PollPerson,
  type Question,
  type Rule,
  sanitizeSingleLine,
  t,
} from '@sotto/protocol'
import { stepsTo } from './count/steps.ts'
import { ballotsByVoter, isShowOfHands, LONGEST_VECTOR, majorityOf } from './notice.ts'

const TEXT_PROBLEMS = {
  question: {
    blank: phrase('The question is blank.'),
    long: phrase('The question has {length} characters, and can have at most {limit}.'),
  },
  option: {
    blank: phrase('Option {number} is blank.'),
    long: phrase('Option {number} has {length} characters, and can have at most {limit}.'),
  },
  candidate: {
    blank: phrase('Candidate {number} is blank.'),
    long: phrase('Candidate {number} has {length} characters, and can have at most {limit}.'),
  },
  proxy: {
    blank: phrase('The name of proxy {number} is blank.'),
    long: phrase('The name of proxy {number} has {length} characters, and can have at most {limit}.'),
  },
}
const LIST_PROBLEMS = {
  option: {
    one: phrase('Give from {least} to {most} options. There is 1.'),
    count: phrase('Give from {least} to {most} options. There are {count}.'),
    same: phrase('Options {first} and {second} are the same. Make them all different.'),
  },
  candidate: {
    one: phrase('Give from {least} to {most} candidates. There is 1.'),
    count: phrase('Give from {least} to {most} candidates. There are {count}.'),
    same: phrase('Candidates {first} and {second} are the same. Make them all different.'),
  },
}

const isWithin = (count: number, least: number, most: number): boolean =>
  Number.isInteger(count) && count >= least && count <= most

/** `number` tells apart the fields of a list, and counts from 1. */
export function textProblem(
  field: keyof typeof TEXT_PROBLEMS,
  text: string,
  limit: number,
  number = 1,
): string | undefined {
  const { length } = sanitizeSingleLine(text)
  const { blank, long } = TEXT_PROBLEMS[field]
  if (length === 0) return t(blank, { number })
  return length > limit ? t(long, { number, length, limit }) : undefined
}

function optionsProblem(question: Extract<Question, { options: unknown }>): string | undefined {
  const isElection = question.kind === 'election'
  const field = isElection ? 'candidate' : 'option'
  const { least, most } = isElection ? POLL_LIMITS.candidates : POLL_LIMITS.options
  const { one, count, same } = LIST_PROBLEMS[field]
  const options = question.options.map(sanitizeSingleLine)
  if (!isWithin(options.length, least, most))
    return t(options.length === 1 ? one : count, { least, most, count: options.length })
  for (const [i, option] of options.entries()) {
    const problem = textProblem(field, option, POLL_LIMITS.optionLength, i + 1)
    if (problem) return problem
    if (options.indexOf(option) < i) return t(same, { first: options.indexOf(option) + 1, second: i + 1 })
  }
  return isElection && !isWithin(question.seats, 1, options.length)
    ? t('The seats are a whole number from 1 to {count}, the number of candidates.', {
        count: options.length,
      })
    : undefined
}

function rangeProblem(question: Extract<Question, { min: number }>): string | undefined {
  const { magnitude, steps } = POLL_LIMITS
  if (![question.min, question.max].every((end) => Math.abs(end) <= magnitude))
    return t('The lowest and the highest number must be within ±{most}.', { most: grouped(magnitude) })
  if (!(question.min < question.max)) return t('The lowest number must be below the highest.')
  if (question.kind === 'vector')
    return isWithin(question.length, 1, LONGEST_VECTOR)
      ? undefined
      : t('One poll can average from 1 to {most} numbers.', { most: grouped(LONGEST_VECTOR) })
  if (question.step === undefined) return undefined
  if (!(question.step > 0 && Number.isFinite(question.step))) return t('The step must be above 0.')
  const { whole, exact } = stepsTo(question, question.max)
  if (!exact) return t('The step must lead from the lowest number exactly to the highest.')
  return whole > steps
    ? t('The step is too small: a range can have at most {most} steps.', { most: grouped(steps) })
    : undefined
}

function ruleProblem({ fraction: [part, whole], quorum, absent }: Rule): string | undefined {
  const { denominator, totalWeight } = POLL_LIMITS
  if (!isWithin(whole, 1, denominator) || !isWithin(part, 1, whole))
    return t('The fraction is two whole numbers up to {most}, such as 3/5, and at most 1.', {
      most: grouped(denominator),
    })
  if (!isWithin(quorum, 0, totalWeight))
    return t('The quorum is a whole number, up to {most}.', { most: grouped(totalWeight) })
  return isWithin(absent, 0, totalWeight)
    ? undefined
    : t('The number of absent members is a whole number, up to {most}.', { most: grouped(totalWeight) })
}

/** Why this question cannot be put, if it cannot. The message names the field. */
export function questionProblem(question: Question, rule: Rule, showOfHands: boolean): string | undefined {
  if (showOfHands && question.kind !== 'motion' && question.kind !== 'choice')
    return t('A show of hands is for yes or no, or for one of several options.')
  return (
    textProblem('question', question.text, POLL_LIMITS.questionLength) ??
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
  if (roll.length > most)
    return t('This poll needs from {least} to {most} voters, counting proxies.', { least, most })
  if (voters.length < least) return t('This poll needs from {least} to {most} voters.', { least, most })
  const own = roll.filter(({ proxyFor }) => proxyFor === undefined)
  if (new Set(own.map(({ member }) => member)).size < own.length) return t('Nobody can be on the roll twice.')
  const represented = roll.flatMap(({ proxyFor }) => proxyFor ?? [])
  const twice = represented.find((name, i) => represented.indexOf(name) < i)
  if (twice)
    return t('There are two proxies for {name}. If they are two people, tell their names apart.', {
      name: twice,
    })
  if (represented.length > 0 && question.kind === 'vector') return t('An average has no proxies.')
  if (voters.some((ballots) => ballots.filter((index) => roll[index]!.proxyFor).length > proxies))
    return t('One person can hold at most {most} proxies.', { most: proxies })
  const light = roll.find(({ weight }) => !Number.isInteger(weight) || weight < 1)
  if (light)
    return t('The weight of {name} must be a whole number, and at least 1.', {
      name: light.proxyFor ?? light.name,
    })
  return roll.reduce((sum, { weight }) => sum + weight, 0) > totalWeight
    ? t('The weights can add up to at most {most}.', { most: grouped(totalWeight) })
    : undefined
}

function trusteesProblem(notice: PollNotice): string | undefined {
  const { trustees, threshold, question } = notice
  const { least, most } = POLL_LIMITS.trustees
  const { length } = trustees
  if (isShowOfHands(notice)) return length + threshold > 0 ? t('A show of hands has no tellers.') : undefined
  if (!isWithin(length, least, most))
    return t('A secret ballot needs from {least} to {most} tellers (trustees).', { least, most })
  if (new Set(trustees.map(({ member }) => member)).size < length) return t('Nobody can be a teller twice.')
  if (question.kind === 'vector')
    return threshold === length ? undefined : t('An average needs all of its trustees to open it.')
  return isWithin(threshold, majorityOf(length), length)
    ? undefined
    : t('From {least} to {most} tellers can be needed to open the result: more than half.', {
        least: majorityOf(length),
        most: length,
      })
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
    (isConsistent([...notice.roll, ...notice.trustees]) ? undefined : t('Two people have the same key.'))
  )
}
