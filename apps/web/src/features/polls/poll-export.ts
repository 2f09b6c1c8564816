import { optionsOf, type PollView, rounded } from '@sotto/client'
import Papa from 'papaparse'

const VERSION = 1
/** Without it, Excel reads the file in the system's own code page. */
const BYTE_ORDER_MARK = '\ufeff'
/** What a spreadsheet takes for the start of a formula, in ASCII and in full width. */
const FORMULA = /^[=+\-@＝＋－＠]/
/** What a spreadsheet might turn into a number, a time, a date or a truth value. */
const NOT_TEXT =
  /^(true|false)$|^(?=.*\d)\P{L}*(e|[ap]m|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\p{L}*)?\P{L}*$/iu

type CsvRow = [item: string, text: string, number?: number]

export const isWeighted = ({ roll }: PollView): boolean => roll.some(({ weight }) => weight !== 1)

export function averageOf({ tally }: PollView): number | undefined {
  return tally?.averages && rounded(tally.averages[0]!, tally.precision!)
}

export function pollAsJson(poll: PollView, exportedAt: Date): string {
  const { id, code, question, roll, trustees, threshold } = poll
  const { ballots, voted, weight, counts } = poll.tally!
  const exported = {
    version: VERSION,
    exportedAt,
    poll: id,
    code,
    question,
    weighted: isWeighted(poll),
    roll: roll.map(({ name, weight: onRoll }) => ({ name, weight: onRoll })),
    trustees: trustees.map(({ name }) => name),
    threshold,
    crossChecked: poll.crossChecked,
    precision: poll.tally!.precision,
    ballots,
    voted,
    weightVoted: weight,
    options: optionsOf(question)?.map((option, i) => ({ option, count: counts![i] })),
    average: 'min' in question ? (averageOf(poll) ?? null) : undefined,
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
  ]
  const quotes = [true, true, false]
  return `${BYTE_ORDER_MARK}${Papa.unparse({ fields: ['Item', 'Text', 'Number'], data: rows }, { quotes })}\r\n`
}

function asText(text: string): string {
  // A spreadsheet that splits at semicolons would read what follows one as a new cell, and so as a formula.
  const guarded = text.replace(/;(?=["\s]*[=+\-@])/g, ";'")
  return FORMULA.test(text) || NOT_TEXT.test(text) ? `'${guarded}` : guarded
}
