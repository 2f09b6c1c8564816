import Papa from 'papaparse'
import { CommandError } from '../../terminal.ts'
import { type DecimalMark, parseNumber } from './parse-number.ts'

export interface CsvOptions {
  /** The column's heading, or its number from 1. */
  column?: string
  decimal?: DecimalMark
}

export interface CsvRow {
  /** Counted from 1, as a spreadsheet shows it. */
  number: number
  cells: string[]
  /** It is written as `""`, which marks an empty cell where an empty line may be only spacing. */
  quotedEmpty: boolean
}

const DELIMITERS = ['\t', ';', '|', ',']
const EMPTY_ROW = /^[,;\t]+$/gm

export const quoted = (text: string): string =>
  JSON.stringify(text.length > 40 ? `${text.slice(0, 40)}…` : text)

export function parseRows(
  whole: string,
  options: CsvOptions,
): { rows: CsvRow[]; delimiter: string | undefined } {
  // Excel may name the delimiter in a first row, such as `sep=;`.
  const [hint = '', hinted] = /^"?sep=(.)"?(?:\r\n?|\n)/i.exec(whole) ?? []
  const body = whole.slice(hint.length).replace(/\r\n?/g, '\n')
  const delimiter = hinted ?? delimiterOf(body.replace(EMPTY_ROW, ''), options)
  const text = body.replace(EMPTY_ROW, (row) => row.replace(/./g, (mark) => (mark === delimiter ? mark : '')))
  const { data, errors } = Papa.parse<string[]>(text, { delimiter: delimiter ?? '\0', newline: '\n' })
  if (errors[0]) throw new CommandError(`row ${(errors[0].row ?? 0) + 1}: a quotation mark is not closed.`)
  const lines = text.split('\n')
  const rows = data.map((cells, i) => ({
    number: i + 1,
    cells: cells.map((cell) => cell.trim()),
    // Lines are counted from the end, where it matters, since a quoted cell above may span several.
    quotedEmpty: lines.at(i - data.length) === '""',
  }))
  return { rows, delimiter }
}

/**
 * The delimiter that splits the most rows at the file's end, headings included, and of equals the first. A
 * single column has none, and its decimal commas are unquoted. Papa Parse's own detection prefers whichever
 * gives more cells, and so splits `1,5;2,5;3,5` at its commas.
 */
function delimiterOf(text: string, { column, decimal }: CsvOptions): string | undefined {
  const lines = text
    .replace(/"[^"]*"/g, '"0"')
    .split('\n')
    .filter((line) => line.trim())
  const table = lines.slice(0, lines.findLastIndex((line) => /\d/.test(line)) + 1)
  const heightOf = (mark: string): number =>
    table.length - table.findLastIndex((line) => !line.includes(mark))
  const used = DELIMITERS.filter((mark) => table.some((line) => line.includes(mark) && /\d/.test(line)))
  const [delimiter] = used.sort((a, b) => heightOf(b) - heightOf(a))
  if (delimiter !== ',' || column || decimal === '.') return delimiter
  if (!decimal && lines.length === 1 && lines[0]!.trimEnd().endsWith(',')) return ','

  // The commas are decimal marks if every CSV row that has one reads as a single number.
  const isOneNumber = (line: string): boolean => parseNumber(line, ',') !== undefined
  const first = lines.findIndex(isOneNumber)
  const [heading, body] = [lines[first - 1], lines.slice(first)]
  if (first < 0 || heading?.includes(',') || body.some((line) => line.includes(',') && !isOneNumber(line)))
    return ','
  if (!decimal && !heading && body.every((line) => /^\s*-?[\d.]*,\d+\s*$/.test(line)))
    throw new CommandError(
      `${quoted(body[0]!)} could be one number or two. Add --decimal , for one, or --decimal . for two.`,
    )
  return undefined
}
