import Papa from 'papaparse'
import { expect, test } from 'vitest'
import { pollAsCsv, pollAsJson } from './poll-export.ts'

const TRICKY = [
  '=HYPERLINK("http://x")',
  '+1',
  '-2',
  '@SUM(A1)',
  '1/2',
  '007',
  '3 May',
  '1e5',
  'TRUE',
  'a;=1+1',
  '＝1',
]
const PLAIN = ['Zoë, "the chair"', 'Plan 2', '予算']
const options = [...TRICKY, ...PLAIN]
const poll = {
  id: 'ab',
  code: '12345 12345 12345 12345',
  question: { kind: 'choice', text: '=1+1', options },
  roll: [{ name: '@Ada', weight: 2 }],
  trustees: [{ name: '-Ben' }],
  threshold: 2,
  date: 0,
  rule: { fraction: [2, 3], of: 'cast', abstentions: false, quorum: 0, absent: 0 },
  verdict: { present: 3 },
  tally: { ballots: 3, voted: 2, weight: 3, counts: options.map((_, i) => i) },
}
const NOON = new Date('2030-01-01T12:00:00Z')

test('users’ text stays text in a spreadsheet, and numbers stay numbers', () => {
  const csv = pollAsCsv(poll, NOON)
  const rows = Papa.parse(csv).data
  const texts = (item) => rows.filter(([name]) => name === item).map(([, text]) => text)
  expect(csv.startsWith('\ufeff')).toBe(true)
  expect(texts('Option')).toEqual([
    ...TRICKY.map((text) => (text.includes(';') ? "a;'=1+1" : `'${text}`)),
    ...PLAIN,
  ])
  expect(['Question', 'On the roll', 'Trustee'].flatMap(texts)).toEqual(["'=1+1", "'@Ada", "'-Ben"])
  expect(csv).toContain('"Option","予算",13\r\n')
})

test('a negative average is a number, without the digits that are noise', () => {
  const question = { kind: 'number', text: 'Change', min: -10, max: 10 }
  const average = { ...poll, question, tally: { ...poll.tally, averages: [-2.5000000031], precision: 1e-7 } }
  expect(pollAsCsv(average, NOON)).toContain('"Average","",-2.5\r\n')
  expect(JSON.parse(pollAsJson(average, NOON))).toMatchObject({
    version: 1,
    average: -2.5,
    weighted: true,
  })
})

test('JSON has the text as it was written', () => {
  expect(JSON.parse(pollAsJson(poll, NOON)).options).toEqual(
    options.map((option, count) => ({ option, count })),
  )
})

test('the minutes have the rule, the verdict, the proxies, the hands and those left out', () => {
  const motion = {
    ...poll,
    question: { kind: 'motion', text: 'Accept?' },
    showOfHands: true,
    roll: [
      { name: '=Zed', heldBy: 'Ada', weight: 2, hand: 0 },
      { name: 'Ben', weight: 1, leftOut: 'missing' },
    ],
    tally: { ballots: 1, voted: 1, weight: 2, counts: [2, 0, 0] },
    verdict: { outcome: 'carried', present: 2, base: 2, needed: 2 },
  }
  expect(Papa.parse(pollAsCsv(motion, NOON)).data).toEqual(
    expect.arrayContaining([
      ['Rule', expect.stringContaining('two thirds'), ''],
      ['Verdict', 'Carried', ''],
      ['Proxy', "'=Zed: held by Ada", '2'],
      ['Hand', "'=Zed: Yes", '2'],
      ['Left out', expect.stringMatching(/^Ben: /), '1'],
    ]),
  )
  expect(JSON.parse(pollAsJson(motion, NOON))).toMatchObject({
    rule: motion.rule,
    verdict: motion.verdict,
    roll: [{ heldBy: 'Ada', hand: 'Yes' }, { leftOut: 'missing' }],
  })
})
