// From a spreadsheet's text to one vector.
import { CommandError } from '../../terminal.ts'
import { type Cell, selectCells } from './select-cells.ts'
import { type DecimalMark, isNumber, parseNumber } from './parse-number.ts'
import { quoted, parseRows, type CsvOptions } from './parse-rows.ts'

const MOST_NUMBERS = 100_000

export function parseVector(text: string, options: CsvOptions): number[] {
  const { rows, delimiter } = parseRows(text, options)
  const cells = selectCells(rows, options.column)
  if (cells.length > MOST_NUMBERS)
    throw new CommandError(`it has more than ${MOST_NUMBERS.toLocaleString('en')} numbers.`)
  const bad = cells.find((cell) => !isNumber(cell.text))
  if (bad)
    throw new CommandError(
      `row ${bad.row}: ${bad.text ? `${quoted(bad.text)} is not a number` : 'a number is missing'}.`,
    )
  const mark = options.decimal ?? decimalMarkOf(cells, delimiter)
  return cells.map(({ row, text: cell }) => {
    const value = parseNumber(cell, mark)
    if (value === undefined)
      throw new CommandError(
        `row ${row}: ${quoted(cell)} is not a number with "${mark}" as its decimal mark.`,
      )
    return value
  })
}

/** One number that can be read in only one way settles it for all. */
function decimalMarkOf(cells: Cell[], delimiter: string | undefined): DecimalMark {
  for (const { text } of cells) {
    if (parseNumber(text, ',') === undefined) return '.'
    if (parseNumber(text, '.') === undefined) return ','
  }
  const doubtful = cells.find(({ text }) => parseNumber(text, '.') !== parseNumber(text, ','))
  if (!doubtful || (delimiter === ',' && !doubtful.text.includes(','))) return '.'
  throw new CommandError(
    `row ${doubtful.row}: ${quoted(doubtful.text)} could be ${parseNumber(doubtful.text, '.')} or ${parseNumber(doubtful.text, ',')}. Add --decimal . or --decimal , to say which mark is the decimal one.`,
  )
}
