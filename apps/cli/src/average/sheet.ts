// From a spreadsheet's text to one vector.
import Papa from 'papaparse'
import { UserError } from '../terminal.ts'
import { type DecimalMark, isNumeral, numberIn } from './numerals.ts'

export const MOST_NUMBERS = 100_000

export interface SheetOptions {
  /** Its heading, or its number from 1. */
  column?: string
  decimal?: DecimalMark
}

interface Row {
  /** As a spreadsheet shows it. */
  number: number
  cells: string[]
}

interface Cell {
  row: number
  text: string
}

const NO_VALUE = /^(#\S+|n\/?a|nan|null|-+)$/i

const quoted = (text: string): string => JSON.stringify(text.length > 40 ? `${text.slice(0, 40)}…` : text)

/** The numbers are one column or one row. Titles and headings above them, and labels beside them, are passed over. */
export function vectorIn(text: string, options: SheetOptions): number[] {
  const { rows, delimiter } = rowsIn(text, options)
  const cells = cellsOf(rows, options.column)
  if (cells.length > MOST_NUMBERS)
    throw new UserError(`it has more than ${MOST_NUMBERS.toLocaleString('en')} numbers.`)
  const bad = cells.find((cell) => !isNumeral(cell.text))
  if (bad)
    throw new UserError(
      `row ${bad.row}: ${bad.text ? `${quoted(bad.text)} is not a number` : 'a number is missing'}.`,
    )
  const mark = options.decimal ?? decimalMarkOf(cells, delimiter)
  return cells.map(({ row, text: cell }) => {
    const value = numberIn(cell, mark)
    if (value === undefined)
      throw new UserError(`row ${row}: ${quoted(cell)} is not a number with "${mark}" as its decimal mark.`)
    return value
  })
}

function rowsIn(
  whole: string,
  { column, decimal }: SheetOptions,
): { rows: Row[]; delimiter: string | undefined } {
  const [hint = '', hinted] = /^"?sep=(.)"?(?:\r\n?|\n)/i.exec(whole) ?? []
  const text = whole
    .slice(hint.length)
    .replace(/\r\n?/g, '\n')
    .replace(/^[,;\t]+$/gm, '')
  const lines = text
    .replace(/"[^"]*"/g, '0')
    .split('\n')
    .filter((line) => /\d/.test(line))
  const inLastLine = ['\t', ';', '|', ','].find((candidate) => lines.at(-1)?.includes(candidate))
  let delimiter =
    hinted ??
    inLastLine ??
    ['\t', ';', ','].find((candidate) => lines.some((line) => line.includes(candidate)))
  // A single column is saved with no delimiter, so its commas are in its numbers.
  const body = lines.slice(Math.max(0, lines.findIndex(isNumeral)))
  const heading = text.split('\n').findLast((line, i, all) => line.trim() && i < all.indexOf(body[0] ?? ''))
  if (
    !hinted &&
    delimiter === ',' &&
    body.every(isNumeral) &&
    !column &&
    !heading?.replace(/"[^"]*"/g, '').includes(',')
  ) {
    if (!decimal && !heading && body.every((line) => /^\s*-?\d+,-?\d+\s*$/.test(line)))
      throw new UserError(
        `${quoted(body[0]!)} could be one number or two. Add --decimal , for one, or --column for a table.`,
      )
    if (decimal !== '.' || body.length > 1) delimiter = undefined
  }

  const { data, errors } = Papa.parse<string[]>(text, { delimiter: delimiter ?? '\0', newline: '\n' })
  if (errors[0]) throw new UserError(`row ${(errors[0].row ?? 0) + 1}: a quotation mark is not closed.`)
  const rows = data.map((cells, i) => ({ number: i + 1, cells: cells.map((cell) => cell.trim()) }))
  return { rows: rows.filter(({ cells }) => !cells[0]!.startsWith('# ')), delimiter }
}

/** A missing number must not pass for a heading or a gap, since all after it would be averaged with the wrong ones. */
function cellsOf(all: Row[], wanted: string | undefined): Cell[] {
  const filled = (row: Row): number => row.cells.filter(Boolean).length
  const rows = all.slice(0, all.findLastIndex(filled) + 1)
  const first = rows.findIndex(({ cells }) => cells.some(isNumeral))
  if (first < 0) throw new UserError('it has no numbers.')
  // The headings are the last row above the numbers that is as full as they are, and holds no spreadsheet's error.
  const isHeading = (row: Row): boolean =>
    filled(row) >= filled(rows[first]!) && !row.cells.some((cell) => NO_VALUE.test(cell))
  const heading = rows.slice(0, first).findLastIndex(isHeading)
  const firstGap = rows.slice(0, first).findIndex(({ cells }) => cells.some((cell) => NO_VALUE.test(cell)))
  const below = rows.slice(heading >= 0 ? heading + 1 : firstGap >= 0 ? firstGap : first)
  const isTable = filled(rows[first]!) > 1
  const [headings, body] = [
    rows[heading]?.cells ?? [],
    below.slice(below.findIndex(filled)).filter((row) => !isTable || filled(row)),
  ]
  const width = body.reduce((most, { cells }) => Math.max(most, cells.length), 0)
  const numeric = Array.from({ length: width }, (_, i) => i).filter((i) =>
    body.some(({ cells }) => isNumeral(cells[i] ?? '')),
  )
  if (wanted === undefined && body.length === 1)
    return body[0]!.cells
      .slice(numeric[0], numeric.at(-1)! + 1)
      .map((text) => ({ row: body[0]!.number, text }))

  const named = headings.findIndex((heading) => heading.toLowerCase() === wanted?.trim().toLowerCase())
  const column = wanted === undefined ? numeric[0]! : named >= 0 ? named : Number(wanted) - 1
  const choices = numeric
    .slice(0, 10)
    .map((i) => (headings[i] ? quoted(headings[i]) : i + 1))
    .join(', ')
  if (wanted === undefined && numeric.length > 1) {
    const row = body.find(({ cells }) => isNumeral(cells[numeric[1]!] ?? ''))!.number
    throw new UserError(
      `row ${row}: it has numbers in more than one column. Choose one with --column: ${choices}.`,
    )
  }
  if (!numeric.includes(column))
    throw new UserError(`it has no column ${quoted(wanted!)} with numbers. Choose from ${choices}.`)
  const total = body.find(({ cells }) =>
    cells.some((cell) => /^((grand|sub) ?)?(total|sum|average|mean):?$/i.test(cell)),
  )
  if (total && total === body.at(-1))
    throw new UserError(`row ${total.number} looks like a total. Delete it, so that it is not averaged too.`)
  return body.map(({ number, cells }) => ({ row: number, text: cells[column] ?? '' }))
}

/** One number that can be read in only one way settles it for all. */
function decimalMarkOf(cells: Cell[], delimiter: string | undefined): DecimalMark {
  for (const { text } of cells) {
    if (numberIn(text, ',') === undefined) return '.'
    if (numberIn(text, '.') === undefined) return ','
  }
  const doubtful = cells.find(({ text }) => numberIn(text, '.') !== numberIn(text, ','))
  if (!doubtful || (delimiter === ',' && !doubtful.text.includes(','))) return '.'
  throw new UserError(
    `row ${doubtful.row}: ${quoted(doubtful.text)} could be ${numberIn(doubtful.text, '.')} or ${numberIn(doubtful.text, ',')}. Add --decimal . or --decimal , to say which mark is the decimal one.`,
  )
}
