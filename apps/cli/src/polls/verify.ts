import {
  BALLOT_FAULTS,
  describeRule,
  explainVerdict,
  optionsOf,
  OUTCOMES,
  type PollView,
  sharesOf,
  TRUSTEE_FAULTS,
  verifyRecord,
} from '@sotto/client'
import { POLL_LIMITS, UserError } from '@sotto/protocol'
import { CommandError } from '../terminal.ts'
import { readText } from './read-text.ts'

export async function verify(path: string): Promise<void> {
  const poll = await verifyRecord(await readText(path, POLL_LIMITS.recordBytes)).catch((error: unknown) => {
    throw error instanceof UserError ? new CommandError(`${path} fails the check. ${error.message}`) : error
  })
  const sections = [
    [
      `Question: ${poll.question.text}`,
      `${poll.showOfHands ? 'A show of hands, which is not secret' : 'A secret ballot'}, begun ${new Date(poll.date).toISOString()}`,
      describeRule(poll.question, poll.rule),
      `Poll code: ${poll.code}`,
    ],
    [`Roll (${poll.roll.length}):`, ...rollLines(poll)],
    poll.showOfHands
      ? []
      : [
          `Trustees (${poll.trustees.length}, of whom ${poll.threshold} open the result):`,
          ...trusteeLines(poll),
        ],
    ['Result:', ...resultLines(poll)],
    [
      'Every proof, signature and sum holds. Compare the poll code with the one from the meeting: anyone can hold a poll of their own under the same names.',
    ],
  ]
  console.log(
    sections
      .map((lines) => lines.filter(Boolean).join('\n'))
      .filter(Boolean)
      .join('\n\n'),
  )
}

function rollLines({ roll, question }: PollView): string[] {
  const isWeighted = roll.some(({ weight }) => weight !== 1)
  return roll.map(({ name, heldBy, weight, hand, fingerprint, leftOut }, i) => {
    const facts = [
      heldBy && `proxy held by ${heldBy}`,
      isWeighted && `weight ${weight}`,
      hand !== undefined && `voted ${optionsOf(question)![hand]}`,
      leftOut ? `left out: ${BALLOT_FAULTS[leftOut]}` : `ballot ${fingerprint}`,
    ]
    return `  ${i + 1}. ${name} (${facts.filter(Boolean).join('; ')})`
  })
}

const trusteeLines = ({ trustees }: PollView): string[] =>
  trustees.map(({ name, fault }, i) => `  ${i + 1}. ${name}${fault ? ` (${TRUSTEE_FAULTS[fault]})` : ''}`)

function resultLines({ question, rule, roll, ...poll }: PollView): string[] {
  const decided = { question, rule, tally: poll.tally!, verdict: poll.verdict! }
  const { counts = [], averages, sum, weight, voted, ballots } = decided.tally
  const { caption, shares, decimals } = sharesOf(decided)
  const percent = (share: number | undefined): string =>
    share === undefined ? '' : ` (${(100 * share).toFixed(decimals)}%)`
  const { outcome } = decided.verdict
  const lines = [
    ...counts.map((count, i) => `${optionsOf(question)![i]}: ${count}${percent(shares[i])}`),
    counts.length > 0 && caption,
    averages && `Average: ${averages[0]} (${sum} / ${weight})`,
    `Of ${roll.length} on the roll, ${ballots} had a ballot counted, and ${voted} voted, with a weight of ${weight}.`,
    outcome && OUTCOMES[outcome],
    explainVerdict(decided),
  ]
  return lines.flatMap((line) => (line ? `  ${line}` : []))
}
