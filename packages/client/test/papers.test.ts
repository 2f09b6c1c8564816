import { calendarFile, createHostRecord, inviteLinkOf, readRoll } from '@sotto/client'
import { DEFAULT_SETTINGS, LIMITS } from '@sotto/protocol'
import { expect, test } from 'vitest'

const ROWS = [
  { name: 'José Díaz', weight: 1500, room: 'Union' },
  { name: 'Ben', weight: 1, proxy: 'José Díaz' },
]

test.each([
  ['commas', 'name,weight,proxy,room\nJosé Díaz,1500,,Union\nBen,1,José Díaz,\n'],
  [
    'mixed line ends and a rule',
    'name,weight,proxy,room\r\n---,---\nJosé Díaz,1500,,Union\nBen,1,José Díaz,\r\n',
  ],
  ['no header', 'José Díaz,"1,500",,Union\nBen,1.0,José Díaz'],
  ['copied cells', 'Room\tName\tProxy\tVotes\nUnion\t José Díaz \t\t1 500\n\t\t\t\n\tBen\tJosé Díaz\t1'],
  [
    'a German spreadsheet’s habits',
    '\ufeffsep=;\r\nOrtsgruppe 12;;;;\r\n\r\nVorname;Nachname;Stimmen;Vertreter;Raum\r\nJosé;Díaz;1.500;;Union\r\nBen;;1,00;José Díaz;\r\n',
  ],
  ['Arabic headings and digits', 'الاسم,الوزن,الوكيل,الغرفة\rJosé Díaz,١٥٠٠,,Union\rBen,١,José Díaz,'],
])('a roll with %s is read as the clean one is', (_, text) => {
  expect(readRoll(text)).toEqual({ rows: ROWS, problems: [] })
})

test('each bad row of a roll is named, and the rest are kept', () => {
  const lines = ['name,weight', 'Ada,1', 'Ben,1.500', 'ada,2', 'Cleo,1,x', 'Jos\ufffd,1', 'Dev,3', 'Total,9']
  const { rows, problems } = readRoll(lines.join('\n'))
  expect(rows.map(({ name }) => name)).toEqual(['Ada', 'Dev'])
  expect(problems.map(({ row }) => row)).toEqual([3, 4, 5, 6, 8])
  expect(problems[0]).toMatchObject({ name: 'Ben', message: expect.stringContaining('“1.500”') })
})

test.each([
  ['PK\u0003\u0004', 'not a CSV file'],
  ['name,weight\n\n', 'no name'],
  ['x'.repeat(LIMITS.rollFileBytes + 1), 'at most 1 MB'],
])('what is no roll is refused with the cause: %#', (text, cause) => {
  expect(() => readRoll(text)).toThrow(cause)
})

test('a calendar file has short lines, and a title or an agenda cannot add a field to it', () => {
  const link = inviteLinkOf(createHostRecord(DEFAULT_SETTINGS), 'https://meet.example/')
  const details = {
    title: `Pay; hours, ${'語'.repeat(60)}`,
    startsAt: Date.UTC(2030, 2, 5, 18),
    agenda: '1. Pay\r\nATTENDEE:mailto:eve@example.org',
  }
  const file = calendarFile(link, details, 0)
  expect(Math.max(...file.split('\r\n').map((line) => Buffer.byteLength(line)))).toBeLessThanOrEqual(75)
  const fields = file.replaceAll('\r\n ', '').split('\r\n')
  expect(fields).toEqual(
    expect.arrayContaining([
      'DTSTART:20300305T180000Z',
      `SUMMARY:Pay\\; hours\\, ${'語'.repeat(60)}`,
      `URL:${link}`,
    ]),
  )
  expect(fields.filter((field) => field.startsWith('ATTENDEE'))).toEqual([])
})
