// Reads a roll from CSV as spreadsheets save it, or from cells that were copied from one.
import { foldName, LIMITS, t, UserError } from '@sotto/protocol'
import Papa from 'papaparse'
import { RollChecker, type RollRow } from '../session/documents.ts'

const DELIMITERS = [',', ';', '\t', '|']
/** A title, a date and a few empty rows may stand above the header. */
const HEADER_WITHIN_ROWS = 10

const HEADERS = {
  name: 'name,names,full name,member,member name,nombre,nombre completo,nom,nom complet,mitglied,الاسم,اسم',
  first: 'first name,given name,forename,prénom,vorname',
  last: 'last name,surname,family name,apellido,apellidos,nachname',
  weight: 'weight,weights,votes,shares,peso,votos,poids,voix,gewicht,stimmen,الوزن',
  proxy: 'proxy,proxy holder,apoderado,representante,mandataire,procuration,vollmacht,vertreter,الوكيل',
  room: 'room,breakout room,sala,salle,raum,الغرفة',
}
type Column = keyof typeof HEADERS
type Columns = Partial<Record<Column, number>>

const WITHOUT_HEADER: Columns = { name: 0, weight: 1, proxy: 2, room: 3 }
/** An empty cell, or part of a line that is drawn across a table. */
const RULE = /^[\s`=_-]*$/
const TOTAL = /^(grand )?(total|totals|sum|summe|gesamt|المجموع):?$/i

export interface RollProblem {
  /** As a spreadsheet numbers it. */
  row: number
  name: string
  message: string
}

/** A bad row is named in `problems`, and the rest are kept. Throws a UserError if the text is no roll at all. */
export function readRoll(text: string): { rows: RollRow[]; problems: RollProblem[] } {
  checkRollSize(text.length)
  if (/^PK\p{Cc}/u.test(text) || text.includes('\0'))
    throw new UserError('invalid', t('This is not a CSV file. In your spreadsheet, save it as “CSV UTF-8”.'))
  const lines = text.replace(/\r\n?/g, '\n').replace(/^\ufeff?(sep=.\n)?/i, '')
  const { cells, delimiter, header, columns, unclosed } = tableIn(lines)
  const checker = new RollChecker()
  const problems: RollProblem[] = []
  for (const [i, row] of cells.entries()) {
    if (i <= header || row.every((cell) => RULE.test(cell))) continue
    // A spreadsheet marks a cell as text with an apostrophe.
    const cell = (column: Column): string =>
      row[columns[column] ?? -1]?.trim().replace(/^'(?=[=+\-@\d])/, '') ?? ''
    const surname = cell('last') || (columns.first === undefined ? '' : cell('name'))
    const name = `${cell('first') || (columns.first === undefined ? cell('name') : '')} ${surname}`.trim()
    try {
      checkRow(row, name, unclosed === i, header < 0 ? 4 : cells[header]!.length)
      checker.add({
        name,
        weight: weightIn(cell('weight'), delimiter),
        proxy: cell('proxy'),
        room: cell('room'),
      })
    } catch (error) {
      if (!(error instanceof UserError)) throw error
      problems.push({ row: i + 1, name: name.split('\n')[0]!, message: error.message })
    }
  }
  if (checker.rows.length + problems.length === 0)
    throw new UserError('invalid', t('There is no name in it.'))
  return { rows: checker.rows, problems }
}

export function checkRollSize(bytes: number): void {
  if (bytes > LIMITS.rollFileBytes)
    throw new UserError(
      'limit',
      t('A roll can have at most {most} MB.', { most: LIMITS.rollFileBytes / 2 ** 20 }),
    )
}

interface Table {
  cells: string[][]
  delimiter: string
  /** The index of the header's row, or −1. */
  header: number
  columns: Columns
  /** The index of a row whose quote is never closed, and so takes in all the rows after it. */
  unclosed: number | undefined
}

/** The delimiter is the one under which a row reads best as a header. */
function tableIn(text: string): Table {
  const headers = DELIMITERS.flatMap((delimiter) =>
    Papa.parse<string[]>(text, { delimiter, preview: HEADER_WITHIN_ROWS }).data.flatMap((row, header) => {
      const columns = columnsIn(row)
      const hasName = (columns.name ?? columns.first ?? columns.last) !== undefined
      return hasName ? { delimiter, header, columns } : []
    }),
  )
  const [best] = headers.sort((a, b) => Object.keys(b.columns).length - Object.keys(a.columns).length)
  const delimiter = best?.delimiter ?? ['\t', ';'].find((one) => text.includes(one)) ?? ','
  const { data: cells, errors } = Papa.parse<string[]>(text, { delimiter })
  const unclosed = errors.find(({ code }) => code === 'MissingQuotes')?.row
  return { header: -1, columns: WITHOUT_HEADER, ...best, delimiter, cells, unclosed }
}

function columnsIn(row: readonly string[]): Columns {
  const simplify = (label: string): string => foldName(label).replace(/\(.*\)|[^\p{L}]/gu, '')
  const labels = row.map(simplify)
  return Object.fromEntries(
    Object.entries(HEADERS).flatMap(([column, names]) => {
      const index = names
        .split(',')
        .map((name) => labels.indexOf(simplify(name)))
        .find((at) => at >= 0)
      return index === undefined ? [] : [[column, index]]
    }),
  )
}

function checkRow(row: readonly string[], name: string, isUnclosed: boolean, width: number): void {
  if (isUnclosed)
    throw new UserError('invalid', t('It opens a quote that is never closed, so no later row could be read.'))
  if (row.some((cell) => cell.includes('\ufffd')))
    throw new UserError('invalid', t('Some of its letters could not be read. Save the file as “CSV UTF-8”.'))
  if (row.slice(width).some((cell) => cell.trim()))
    throw new UserError('invalid', t('It has more cells than there are columns.'))
  if (TOTAL.test(name)) throw new UserError('invalid', t('It looks like a total, and not a person.'))
}

/** `1.000` is a thousand only where the delimiter shows that the point is no decimal mark, and so for `1,000`. */
function weightIn(cell: string, delimiter: string): number | undefined {
  const text = cell.normalize('NFKC').replace(/[٠-٩]/g, (digit) => String(digit.charCodeAt(0) - 0x660))
  if (!text) return undefined
  const groupMarks = ` '’${{ ',': ',', ';': '.' }[delimiter] ?? ''}`
  const whole = /[.,]\d{3}$/.test(text) ? text : text.replace(/[.,]0+$/, '')
  if (new RegExp(`^\\d+$|^[1-9]\\d{0,2}([${groupMarks}]\\d{3})+$`).test(whole))
    return Number(whole.replace(/\D/g, ''))
  throw new UserError(
    'invalid',
    t('Its weight, “{text}”, is not a plain whole number, such as 1500.', { text: cell }),
  )
}
