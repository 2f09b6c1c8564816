import {
  BALLOT_FAULTS,
  describeRule,
  explainVerdict,
  optionsOf,
  OUTCOMES,
  type PollView,
  rounded,
  TRUSTEE_FAULTS,
} from '@sotto/client'
import Papa from 'papaparse'
import { decidedOf, isWeighted } from '../poll-facts.ts'

const VERSION = 1
/** Without it, Excel reads the file in the system's own code page. */
const BYTE_ORDER_MARK = '\ufeff'
/** What a spreadsheet takes for the start of a formula, in ASCII and in full width. */
const FORMULA = /^[=+\-@＝＋－＠]/
/** What a spreadsheet might turn into a number, a time, a date or a truth value. */
const NOT_TEXT =
  /^(true|false)$|^(?=.*\d)\P{L}*(e|[ap]m|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\p{L}*)?\P{L}*$/iu

type CsvRow = [item: string, text: string, number?: number]

function averageOf({ tally }: PollView): number | undefined {
  const average = tally?.averages?.[0]
  return average !== undefined && tally?.precision ? rounded(average, tally.precision) : average
}

export function pollAsJson(poll: PollView, exportedAt: Date): string {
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

export function pollAsCsv(poll: PollView, exportedAt: Date): string {
  const { question, roll, trustees } = poll
  const { ballots, voted, weight, counts } = poll.tally!
  const rows: CsvRow[] = [
    ['Format version', '', VERSION],
    ['Exported', exportedAt.toISOString()],
    ['Question', asText(question.text)],
    ...(optionsOf(question) ?? []).map((option, i): CsvRow => ['Option', asText(option), counts![i]]),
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
    ...roll.map((voter): CsvRow => ['On the roll', asText(voter.name), voter.weight]),
    ...trustees.map(({ name }): CsvRow => ['Trustee', asText(name)]),
    ['Trustees needed', '', poll.threshold],
    ['Cross-checked', poll.crossChecked ? 'yes' : 'no'],
    ['Poll code', asText(poll.code ?? '')],
    ...decisionRows(poll),
    ...peopleRows(poll),
  ]
  const quotes = [true, true, false]
  return `${BYTE_ORDER_MARK}${Papa.unparse({ fields: ['Item', 'Text', 'Number'], data: rows }, { quotes })}\r\n`
}

function decisionRows(poll: PollView): CsvRow[] {
  const decided = decidedOf(poll)
  const { question, rule, tally, verdict } = decided
  const candidates = (item: string, indexes: number[] = []): CsvRow[] =>
    indexes.map((i) => [item, asText(optionsOf(question)![i]!), tally.counts![i]])
  const rows: CsvRow[] = [
    ['Held', new Date(poll.date).toISOString()],
    ['Show of hands', poll.showOfHands ? 'yes' : 'no'],
    ['Rule', describeRule(question, rule)],
    ['Verdict', verdict.outcome ? OUTCOMES[verdict.outcome] : ''],
    ['Arithmetic', asText(explainVerdict(decided))],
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
    if (heldBy) rows.push(['Proxy', asText(`${name}: held by ${heldBy}`), weight])
    if (hand !== undefined) rows.push(['Hand', asText(`${name}: ${optionsOf(question)![hand]}`), weight])
    if (leftOut) rows.push(['Left out', asText(`${name}: ${BALLOT_FAULTS[leftOut]}`), weight])
  }
  for (const { name, fault } of trustees)
    if (fault) rows.push(['Trustee at fault', asText(`${name}: ${TRUSTEE_FAULTS[fault]}`)])
  return rows
}

function asText(text: string): string {
  // A spreadsheet that splits at semicolons would read what follows one as a new cell, and so as a formula.
  const guarded = text.replace(/;(?=["\s]*[=+\-@])/g, ";'")
  return FORMULA.test(text) || NOT_TEXT.test(text) ? `'${guarded}` : guarded
}
