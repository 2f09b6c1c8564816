// Selects the cells of a CSV file that hold its numbers. A missing number must not be mistaken for a heading
// or for spacing, since every later number would then be averaged with the wrong ones.
import { CommandError } from '../../terminal.ts'
import { isNumber } from './parse-number.ts'
import { type CsvRow, quoted } from './parse-rows.ts'

/** Rows and columns are counted from 1. */
export interface Cell {
  row: number
  column: number
  text: string
}

const NO_VALUE =
  /^(#\S+|n\/?a|nan|null|none|missing|tbd|-?inf(inity)?|[-?]+|([<>≤≥~]|about|approx\.?|ca\.)\s*\d.*)$/i
const TOTAL = /^((grand|sub) ?)?(total|sum|average|mean):?$/i
const YEAR = /^(19|20)\d\d$/

const filled = ({ cells }: CsvRow): number => cells.filter(Boolean).length
const hasMissingValue = ({ cells }: CsvRow): boolean => cells.some((cell) => NO_VALUE.test(cell))

/** The cells of one column or one CSV row, without the titles and headings above or the labels beside. */
export function selectCells(rows: CsvRow[], wanted: string | undefined): Cell[] {
  const last = rows.findLastIndex((row) => filled(row) || row.quotedEmpty)
  const { headings, body } = splitHeadings(rows.slice(0, last + 1), wanted)
  if (wanted === undefined && body.length === 1) return cellsInRow(body[0]!, headings, rows)
  const column = columnOf(body, headings, wanted)
  const cells = body.map((row) => ({ row: row.number, column: column + 1, text: row.cells[column] ?? '' }))
  const total = body.find((row) => row.cells.some((cell) => TOTAL.test(cell)))
  if (total)
    throw new CommandError(
      `row ${total.number} looks like a total. Delete it, so that it is not averaged too.`,
    )
  const [first, ...rest] = cells as [Cell, ...Cell[]]
  if (
    headings.length === 0 &&
    filled(body[0]!) > 1 &&
    YEAR.test(first.text) &&
    !rest.some(({ text }) => YEAR.test(text))
  )
    throw new CommandError(
      `row ${first.row}: ${first.text} looks like a heading. If it is, add --column ${first.text}. If not, put headings above it.`,
    )
  return cells
}

function splitHeadings(rows: CsvRow[], wanted: string | undefined): { headings: string[]; body: CsvRow[] } {
  const firstNumeric = rows.findIndex(({ cells }) => cells.some(isNumber))
  const yearHeading = YEAR.test(wanted ?? '') && rows[firstNumeric]?.cells.includes(wanted!)
  const first = rows.findIndex(({ cells }, i) => cells.some(isNumber) && !(yearHeading && i === firstNumeric))
  if (first < 0) throw new CommandError('it has no numbers.')
  const [above, width] = [rows.slice(0, first), filled(rows[first]!)]
  const isHeading = (row: CsvRow | undefined): boolean =>
    row !== undefined && filled(row) >= width && !hasMissingValue(row)
  const heading = yearHeading
    ? firstNumeric
    : above.findLastIndex((row) => isHeading(row) || isHeadingWithEmptyCorner(row, width))
  if (width > 1 && isHeading(rows[heading - 1]))
    throw new CommandError(`row ${rows[heading]!.number} has no number, and there are headings above it.`)
  const below = rows.slice(heading >= 0 ? heading + 1 : startWithoutHeadings(rows, first))
  // In a table an empty row is only spacing. In a single column it is an empty cell.
  const body = below.filter((row) => width === 1 || filled(row))
  return { headings: rows[heading]?.cells ?? [], body }
}

/** Where the data starts: at `first`, the first CSV row with a number, or above if numbers are missing. */
function startWithoutHeadings(rows: CsvRow[], first: number): number {
  const marked = rows.slice(0, first).findIndex(hasMissingValue)
  if (marked >= 0) return marked
  const { cells } = rows[first]!
  // Empty rows above a bare column are its empty cells, unless the sheet has a margin on the left too.
  if (filled(rows[first]!) === 1) return cells[0] ? 0 : first
  // In a column with labels, so is a label with an empty cell beside it. Above a single CSV row it is a title.
  const above = rows[first - 1]
  const isColumn = rows.slice(first + 1).some(filled)
  const lacksNumber = above?.cells[cells.findIndex(isNumber)] === '' && filled(above) > 0
  return isColumn && lacksNumber ? first - 1 : first
}

/** Headings that leave the cell above a column of labels empty. */
const isHeadingWithEmptyCorner = (row: CsvRow, width: number): boolean =>
  width > 1 && row.cells[0] === '' && filled(row) === width - 1 && !hasMissingValue(row)

/** Finds the empty columns at the sheet's edges that every CSV row has. One row alone cannot show any. */
function paddingOf(rows: CsvRow[]): (column: number) => boolean {
  const written = rows.filter((row) => row.cells.length > 1 || filled(row))
  const used = written.filter(filled)
  const left = used.reduce((least, { cells }) => Math.min(least, cells.findIndex(Boolean)), Infinity)
  const right = used.reduce((most, { cells }) => Math.max(most, cells.findLastIndex(Boolean)), 0)
  const width = written.reduce((least, { cells }) => Math.min(least, cells.length), Infinity)
  return (column) => written.length > 1 && (column < left || (column > right && column < width))
}

function cellsInRow({ number, cells }: CsvRow, headings: string[], rows: CsvRow[]): Cell[] {
  const isPadding = headings.length > 0 ? (column: number) => !headings[column] : paddingOf(rows)
  const isValue = (cell: string, i: number): boolean =>
    cell ? isNumber(cell) || NO_VALUE.test(cell) : !isPadding(i)
  const start = cells.findIndex(isValue)
  const values = cells.slice(start, cells.findLastIndex(isValue) + 1)
  if (values.length === 1 && /\d \d/.test(values[0]!))
    throw new CommandError(
      `row ${number}: ${quoted(values[0]!)} could be one number or several. Put each on a line, with no spaces.`,
    )
  return values.map((text, i) => ({ row: number, column: start + i + 1, text }))
}

function columnOf(body: CsvRow[], headings: string[], wanted: string | undefined): number {
  const numeric = [
    ...new Set(body.flatMap(({ cells }) => cells.flatMap((cell, i) => (isNumber(cell) ? i : [])))),
  ].sort((a, b) => a - b)
  const choices = numeric
    .slice(0, 10)
    .map((i) => (headings[i] ? quoted(headings[i]) : i + 1))
    .join(', ')
  if (wanted === undefined) {
    if (numeric.length === 1) return numeric[0]!
    const { number } = body.find(({ cells }) => isNumber(cells[numeric[1]!] ?? ''))!
    throw new CommandError(
      `row ${number}: it has numbers in more than one column. Choose one with --column: ${choices}.`,
    )
  }
  const named = headings.findIndex((heading) => heading.toLowerCase() === wanted.trim().toLowerCase())
  const column = named >= 0 ? named : Number(wanted) - 1
  if (!numeric.includes(column))
    throw new CommandError(`it has no column ${quoted(wanted)} with numbers. Choose from ${choices}.`)
  return column
}
