// A result in words, the same on the screen, in the minutes and from `sotto verify`.
import { phrase, type Question, type Rule, t } from '@sotto/protocol'
import { isHalf, type Verdict } from './verdict.ts'
import type { Tally } from './vote.ts'

export const OUTCOMES = {
  carried: phrase('Carried'),
  'not-carried': phrase('Not carried'),
  'no-quorum': phrase('No quorum'),
} as const

const SHARES: Record<string, string> = {
  '2/3': phrase('at least two thirds'),
  '3/4': phrase('at least three quarters'),
}
/** Each base has whole sentences of its own, since other languages cannot build them from the same parts. */
const BASES = {
  cast: {
    withAbstentions: {
      rule: phrase('It needs {share} of the votes cast, counting abstentions.'),
      count: phrase('Yes has {yes} of the {base} votes cast, counting abstentions.'),
      caption: phrase('Percentages are of the {base} votes cast, counting abstentions.'),
    },
    withoutAbstentions: {
      rule: phrase('It needs {share} of the votes cast, not counting abstentions.'),
      count: phrase('Yes has {yes} of the {base} votes cast, not counting abstentions.'),
      caption: phrase('Percentages are of the {base} votes cast, not counting abstentions.'),
    },
  },
  present: {
    withAbstentions: {
      rule: phrase('It needs {share} of the votes of those present, counting abstentions.'),
      count: phrase('Yes has {yes} of the {base} votes of those present, counting abstentions.'),
      caption: phrase('Percentages are of the {base} votes of those present, counting abstentions.'),
    },
    withoutAbstentions: {
      rule: phrase('It needs {share} of the votes of those present, not counting abstentions.'),
      count: phrase('Yes has {yes} of the {base} votes of those present, not counting abstentions.'),
      caption: phrase('Percentages are of the {base} votes of those present, not counting abstentions.'),
    },
  },
  roll: {
    withAbstentions: {
      rule: phrase('It needs {share} of the votes on the roll, counting abstentions.'),
      count: phrase('Yes has {yes} of the {base} votes on the roll, counting abstentions.'),
      caption: phrase('Percentages are of the {base} votes on the roll, counting abstentions.'),
    },
    withoutAbstentions: {
      rule: phrase('It needs {share} of the votes on the roll, not counting abstentions.'),
      count: phrase('Yes has {yes} of the {base} votes on the roll, not counting abstentions.'),
      caption: phrase('Percentages are of the {base} votes on the roll, not counting abstentions.'),
    },
  },
} as const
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
  if (isHalf(rule)) return t('more than half')
  const fraction = rule.fraction.join('/')
  return SHARES[fraction] ? t(SHARES[fraction]) : t('at least {fraction}', { fraction })
}

const sentencesFor = ({ of, abstentions }: Rule): Record<'rule' | 'count' | 'caption', string> =>
  BASES[of][abstentions ? 'withAbstentions' : 'withoutAbstentions']

const paragraph = (sentences: (string | false | undefined)[]): string => sentences.filter(Boolean).join(' ')

export function describeRule(question: Question, rule: Rule, format: Format = String): string {
  return paragraph([
    question.kind === 'motion' && t(sentencesFor(rule).rule, { share: shareNeeded(rule) }),
    question.kind === 'motion' &&
      rule.of === 'roll' &&
      rule.absent > 0 &&
      t('The roll includes {absent} who are absent.', { absent: format(rule.absent) }),
    question.kind === 'election' &&
      (question.seats === 1
        ? t('It fills one seat.')
        : t('It fills {seats} seats.', { seats: question.seats })),
    rule.quorum > 0 && t('The quorum is {quorum}.', { quorum: format(rule.quorum) }),
  ])
}

/** The arithmetic behind a verdict. */
export function explainVerdict({ question, rule, tally, verdict }: Decided, format: Format = String): string {
  const { outcome, present, base, needed } = verdict
  const turnout = { present: format(present), quorum: format(rule.quorum) }
  return paragraph([
    base !== undefined && t(sentencesFor(rule).count, { yes: format(tally.counts![0]!), base: format(base) }),
    base !== undefined &&
      t('It needs {share}, which is {needed}.', { share: shareNeeded(rule), needed: format(needed!) }),
    question.kind === 'election' && explainSeats(question, verdict),
    rule.quorum > 0 &&
      (outcome === 'no-quorum'
        ? t('{present} were present, and the quorum is {quorum}, so nothing is decided.', turnout)
        : t('{present} were present, and the quorum is {quorum}.', turnout)),
  ])
}

function explainSeats(
  question: Extract<Question, { kind: 'election' }>,
  { elected, tied = [] }: Verdict,
): string {
  if (!elected) return ''
  const namesOf = (candidates: number[]): string => candidates.map((one) => question.options[one]).join(', ')
  const seats = question.seats - elected.length
  return paragraph([
    elected.length > 0 ? t('Elected: {names}.', { names: namesOf(elected) }) : t('Nobody is elected.'),
    tied.length > 0 &&
      (seats === 1
        ? t('A tie for the last seat: {names}.', { names: namesOf(tied) })
        : t('A tie for the last {seats} seats: {names}.', { seats, names: namesOf(tied) })),
    tied.length === 0 &&
      seats > 0 &&
      (seats === 1
        ? t('Nobody else got a vote, which leaves one seat empty.')
        : t('Nobody else got a vote, which leaves {seats} seats empty.', { seats })),
  ])
}

/**
 * Each option's share of one base, which `caption` names. An abstention that the rule leaves out has no share.
 * `decimals` is the fewest that tell each percentage from the others, from a half, and from what a motion needs.
 */
export function sharesOf(
  { question, rule, tally, verdict }: Decided,
  format: Format = String,
): { caption: string; shares: (number | undefined)[]; decimals: number } {
  const isRuled = verdict.base !== undefined
  const base = verdict.base ?? tally.weight
  const cast =
    question.kind === 'motion'
      ? BASES.cast.withAbstentions.caption
      : phrase('Percentages are of the {base} votes cast.')
  const shares = (tally.counts ?? []).map((count, option) =>
    base === 0 || (isRuled && option === 2 && !rule.abstentions) ? undefined : count / base,
  )
  const marks = [0, 1 / 2, 1, ...(isRuled ? [rule.fraction[0] / rule.fraction[1]] : [])]
  const distinct = [...new Set([...shares.filter((share) => share !== undefined), ...marks])]
  let decimals = 1
  const shown = (): number => new Set(distinct.map((share) => (100 * share).toFixed(decimals))).size
  while (decimals < MOST_DECIMALS && shown() < distinct.length) decimals++
  const caption = isRuled ? sentencesFor(rule).caption : cast
  return { caption: t(caption, { base: format(base) }), shares, decimals }
}
