import { CommandError } from '../../terminal.ts'
import { type DecimalMark, isNumber, parseNumber } from './parse-number.ts'
import { type CsvOptions, parseRows, quoted } from './parse-rows.ts'
import { type Cell, selectCells } from './select-cells.ts'

const MAX_NUMBERS = 100_000

export function parseVector(text: string, options: CsvOptions): number[] {
  const { rows, delimiter } = parseRows(text, options)
  const cells = selectCells(rows, options.column)
  if (cells.length > MAX_NUMBERS)
    throw new CommandError(`it has more than ${MAX_NUMBERS.toLocaleString('en')} numbers.`)
  const bad = cells.find((cell) => !isNumber(cell.text))
  if (bad)
    throw new CommandError(
      `row ${bad.row}: ${bad.text ? `${quoted(bad.text)} is not a number` : `a number is missing in column ${bad.column}`}.`,
    )
  const mark = options.decimal ?? decimalMarkOf(cells, delimiter)
  return cells.map(({ row, text: cell }) => {
    const value = parseNumber(cell, mark)
    if (value !== undefined) return value
    throw new CommandError(`row ${row}: ${quoted(cell)} is not a number with "${mark}" as its decimal mark.`)
  })
}

/** One number that is valid with only one of the marks decides the mark for all. */
function decimalMarkOf(cells: Cell[], delimiter: string | undefined): DecimalMark {
  for (const { text } of cells) {
    if (parseNumber(text, ',') === undefined) return '.'
    if (parseNumber(text, '.') === undefined) return ','
  }
  const ambiguous = cells.find(({ text }) => parseNumber(text, '.') !== parseNumber(text, ','))
  if (!ambiguous || (delimiter === ',' && !ambiguous.text.includes(','))) return '.'
  throw new CommandError(
    `row ${ambiguous.row}: ${quoted(ambiguous.text)} could be ${parseNumber(ambiguous.text, '.')} or ${parseNumber(ambiguous.text, ',')}. Add --decimal . or --decimal , to say which mark is the decimal one.`,
  )
}
