import { isUtf8 } from 'node:buffer'
import { readBytes } from '../../files.ts'
import { CommandError } from '../../terminal.ts'
import type { CsvOptions } from './parse-rows.ts'
import { parseVector } from './parse-vector.ts'

const MAX_BYTES = 16 * 1024 * 1024
/** The first four bytes of workbook files: ZIP for .xlsx and .ods, and the container of .xls. */
const WORKBOOKS = ['504b0304', 'd0cf11e0']
const ENCODINGS: Record<string, string> = { fffe: 'utf-16le', feff: 'utf-16be' }

export async function readVector(path: string, options: CsvOptions): Promise<number[]> {
  const bytes = await readBytes(path)
  const start = bytes.subarray(0, 4).toString('hex')
  try {
    if (bytes.length > MAX_BYTES) throw new CommandError('it is larger than 16 MiB.')
    if (WORKBOOKS.includes(start)) throw new CommandError('it is a workbook. Save the sheet as CSV.')
    const text = new TextDecoder(
      ENCODINGS[start.slice(0, 4)] ?? (isUtf8(bytes) ? 'utf-8' : 'windows-1252'),
    ).decode(bytes)
    if (text.includes('\0')) throw new CommandError('it is not text. Save the sheet as CSV.')
    return parseVector(text, options)
  } catch (error) {
    throw error instanceof CommandError ? new CommandError(`${path}: ${error.message}`) : error
  }
}
