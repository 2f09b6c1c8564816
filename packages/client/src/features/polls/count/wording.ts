// A result in words, the same on the screen, in the minutes and from `sotto verify`.
import type { Question, Rule } from '@sotto/protocol'
import { isHalf, type Verdict } from './verdict.ts'
import { optionsOf, type Tally } from './vote.ts'

export const OUTCOMES = {
  carried: 'Carried',
  'not-carried': 'Not carried',
  'no-quorum': 'No quorum',
} as const

const FRACTIONS: Record<string, string> = { '2/3': 'two thirds', '3/4': 'three quarters' }
const BASES = { cast: 'votes cast', present: 'votes of those present', roll: 'votes on the roll' } as const
/** Enough to tell apart any two counts, of any base that a roll can have. */
const MOST_DECIMALS = 12

type Format = (value: number) => string

export interface Decided {
  question: Question
  rule: Rule
  tally: Tally
  verdict: Verdict
}

function shareNeeded(rule: Rule): string {
  const fraction = rule.fraction.join('/')
  return isHalf(rule) ? 'more than half' : `at least ${FRACTIONS[fraction] ?? fraction}`
}

const baseOf = (rule: Rule): string =>
  `${BASES[rule.of]}, ${rule.abstentions ? 'counting' : 'not counting'} abstentions`

export function describeRule(question: Question, rule: Rule, format: Format = String): string {
  return [
    question.kind === 'motion' && `It needs ${shareNeeded(rule)} of the ${baseOf(rule)}.`,
    question.kind === 'motion' &&
      rule.of === 'roll' &&
      rule.absent > 0 &&
      `The roll includes ${format(rule.absent)} who are absent.`,
    question.kind === 'election' && `It fills ${seats(question.seats)}.`,
    rule.quorum > 0 && `The quorum is ${format(rule.quorum)}.`,
  ]
    .filter(Boolean)
    .join(' ')
}

const seats = (count: number): string => (count === 1 ? 'one seat' : `${count} seats`)

/** The arithmetic behind a verdict. */
export function explainVerdict({ question, rule, tally, verdict }: Decided, format: Format = String): string {
  const { outcome, present, base, needed, elected, tied = [] } = verdict
  const names = (candidates: number[]): string =>
    candidates.map((one) => optionsOf(question)![one]).join(', ')
  const empty = question.kind === 'election' && elected ? question.seats - elected.length : 0
  return [
    base !== undefined &&
      `Yes has ${format(tally.counts![0]!)} of the ${format(base)} ${baseOf(rule)}. It needs ${shareNeeded(rule)}, which is ${format(needed!)}.`,
    elected && (elected.length > 0 ? `Elected: ${names(elected)}.` : 'Nobody is elected.'),
    tied.length > 0 &&
      `A tie for ${empty === 1 ? 'the last seat' : `the last ${empty} seats`}: ${names(tied)}.`,
    tied.length === 0 && empty > 0 && `Nobody else got a vote, which leaves ${seats(empty)} empty.`,
    rule.quorum > 0 &&
      `${format(present)} were present, and the quorum is ${format(rule.quorum)}${outcome === 'no-quorum' ? ', so nothing is decided' : ''}.`,
  ]
    .filter(Boolean)
    .join(' ')
}

/**
 * Each option's share of one base, which `of` names. An abstention that the rule leaves out has no share.
 * `decimals` is the fewest that tell each percentage from the others, from a half, and from what a motion needs.
 */
export function sharesOf(
  { question, rule, tally, verdict }: Decided,
  format: Format = String,
): { of: string; shares: (number | undefined)[]; decimals: number } {
  const isRuled = verdict.base !== undefined
  const base = verdict.base ?? tally.weight
  const cast = question.kind === 'motion' ? 'votes cast, counting abstentions' : 'votes cast'
  const shares = (tally.counts ?? []).map((count, option) =>
    base === 0 || (isRuled && option === 2 && !rule.abstentions) ? undefined : count / base,
  )
  const marks = [0, 1 / 2, 1, ...(isRuled ? [rule.fraction[0] / rule.fraction[1]] : [])]
  const distinct = [...new Set([...shares.filter((share) => share !== undefined), ...marks])]
  let decimals = 1
  const shown = (): number => new Set(distinct.map((share) => (100 * share).toFixed(decimals))).size
  while (decimals < MOST_DECIMALS && shown() < distinct.length) decimals++
  return { of: `the ${format(base)} ${isRuled ? baseOf(rule) : cast}`, shares, decimals }
}
