import { CommandError } from '../../terminal.ts'
import { readText } from '../read-text.ts'
import type { CsvOptions } from './parse-rows.ts'
import { parseVector } from './parse-vector.ts'

const MAX_BYTES = 16 * 1024 * 1024
/** How workbook files start: ZIP for .xlsx and .ods, and the container of .xls. */
const WORKBOOKS = ['PK\x03\x04', '\xd0\xcf\x11\xe0']

export async function readVector(path: string, options: CsvOptions): Promise<number[]> {
  const text = await readText(path, MAX_BYTES)
  try {
    if (WORKBOOKS.includes(text.slice(0, 4)))
      throw new CommandError('it is a workbook. Save the sheet as CSV.')
    if (text.includes('\0')) throw new CommandError('it is not text. Save the sheet as CSV.')
    return parseVector(text, options)
  } catch (error) {
    throw error instanceof CommandError ? new CommandError(`${path}: ${error.message}`) : error
  }
}
