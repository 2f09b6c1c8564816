import {
  asCsvText,
  BALLOT_FAULTS,
  describeRule,
  explainVerdict,
  optionsOf,
  OUTCOMES,
  type PollView,
  rounded,
  toCsv,
  TRUSTEE_FAULTS,
} from '@sotto/client'
import { inEnglish } from '@sotto/protocol'
import { decidedOf, isWeighted } from '../poll-facts.ts'

const VERSION = 1

type CsvRow = [item: string, text: string, number?: number]

function averageOf({ tally }: PollView): number | undefined {
  const average = tally?.averages?.[0]
  return average !== undefined && tally?.precision ? rounded(average, tally.precision) : average
}

// Programs read these files, so their words do not follow the page's language.
export const pollAsJson = (poll: PollView, exportedAt: Date): string =>
  inEnglish(() => toJson(poll, exportedAt))
export const pollAsCsv = (poll: PollView, exportedAt: Date): string =>
  inEnglish(() => toTable(poll, exportedAt))

function toJson(poll: PollView, exportedAt: Date): string {
  const { id, code, question, roll, trustees, threshold } = poll
  const { ballots, voted, weight, counts, sum } = poll.tally!
  const options = optionsOf(question)
  const exported = {
    version: VERSION,
    exportedAt,
    poll: id,
    code,
    question,
    weighted: isWeighted(poll),
    roll: roll.map(({ name, weight: onRoll, heldBy, hand, leftOut, fingerprint }) => ({
      name,
      weight: onRoll,
      heldBy,
      hand: hand === undefined ? undefined : options![hand],
      leftOut,
      fingerprint,
    })),
    trustees: trustees.map(({ name }) => name),
    threshold,
    crossChecked: poll.crossChecked,
    precision: poll.tally!.precision,
    ballots,
    voted,
    weightVoted: weight,
    options: options?.map((option, i) => ({ option, count: counts![i] })),
    average: 'min' in question ? (averageOf(poll) ?? null) : undefined,
    sum,
    date: new Date(poll.date),
    showOfHands: poll.showOfHands,
    seats: question.kind === 'election' ? question.seats : undefined,
    rule: poll.rule,
    verdict: poll.verdict,
    trusteesAtFault: trustees.flatMap(({ name, fault }) => (fault ? { name, fault } : [])),
  }
  return `${JSON.stringify(exported, null, 2)}\n`
}

function toTable(poll: PollView, exportedAt: Date): string {
  const { question, roll, trustees } = poll
  const { ballots, voted, weight, counts } = poll.tally!
  const rows: CsvRow[] = [
    ['Format version', '', VERSION],
    ['Exported', exportedAt.toISOString()],
    ['Question', asCsvText(question.text)],
    ...(optionsOf(question) ?? []).map((option, i): CsvRow => ['Option', asCsvText(option), counts![i]]),
    ...('min' in question
      ? ([
          ['Lowest allowed', '', question.min],
          ['Highest allowed', '', question.max],
          ['Average', '', averageOf(poll)],
        ] as CsvRow[])
      : []),
    ['Voted', '', voted],
    ['Weight that voted', '', weight],
    ['Ballots, blank ones too', '', ballots],
    ...roll.map((voter): CsvRow => ['On the roll', asCsvText(voter.name), voter.weight]),
    ...trustees.map(({ name }): CsvRow => ['Trustee', asCsvText(name)]),
    ['Trustees needed', '', poll.threshold],
    ['Cross-checked', poll.crossChecked ? 'yes' : 'no'],
    ['Poll code', asCsvText(poll.code ?? '')],
    ...decisionRows(poll),
    ...peopleRows(poll),
  ]
  return toCsv(['Item', 'Text', 'Number'], rows, [true, true, false])
}

function decisionRows(poll: PollView): CsvRow[] {
  const decided = decidedOf(poll)
  const { question, rule, tally, verdict } = decided
  const candidates = (item: string, indexes: number[] = []): CsvRow[] =>
    indexes.map((i) => [item, asCsvText(optionsOf(question)![i]!), tally.counts![i]])
  const rows: CsvRow[] = [
    ['Held', new Date(poll.date).toISOString()],
    ['Show of hands', poll.showOfHands ? 'yes' : 'no'],
    ['Rule', describeRule(question, rule)],
    ['Verdict', verdict.outcome ? OUTCOMES[verdict.outcome] : ''],
    ['Arithmetic', asCsvText(explainVerdict(decided))],
    ['Quorum', '', rule.quorum],
    ['Present', '', verdict.present],
    ['Base of the majority', '', verdict.base],
    ['Needed to carry', '', verdict.needed],
    ['Sum', '', tally.sum],
    ['Seats', '', question.kind === 'election' ? question.seats : undefined],
    ...candidates('Elected', verdict.elected),
    ...candidates('Tied', verdict.tied),
  ]
  return rows.filter(([, text, number]) => text !== '' || number !== undefined)
}

function peopleRows({ question, roll, trustees }: PollView): CsvRow[] {
  const rows: CsvRow[] = []
  for (const { name, weight, heldBy, hand, leftOut } of roll) {
    if (heldBy) rows.push(['Proxy', asCsvText(`${name}: held by ${heldBy}`), weight])
    if (hand !== undefined) rows.push(['Hand', asCsvText(`${name}: ${optionsOf(question)![hand]}`), weight])
    if (leftOut) rows.push(['Left out', asCsvText(`${name}: ${BALLOT_FAULTS[leftOut]}`), weight])
  }
  for (const { name, fault } of trustees)
    if (fault) rows.push(['Trustee at fault', asCsvText(`${name}: ${TRUSTEE_FAULTS[fault]}`)])
  return rows
}
