import { spawnSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import { verifyRecord } from '@sotto/client'
import { UserError } from '@sotto/protocol'
import { expect, test } from 'vitest'

/** Records of version 1, which every later version must accept. The motion has a cheating voter and trustee. */
const pathOf = (name) => fileURLToPath(new URL(`records/${name}.json`, import.meta.url))
const textOf = (name) => readFileSync(pathOf(name), 'utf8')

const verify = (file, input) =>
  spawnSync(
    process.execPath,
    [fileURLToPath(new URL('../../src/main.ts', import.meta.url)), 'verify', file],
    { input, encoding: 'utf8' },
  )

test('it prints the question, the roll, the trustees and the result', () => {
  const { status, stdout } = verify(pathOf('motion'))
  expect(status).toBe(0)
  for (const line of [
    'Question: Shall we accept the offer?',
    /4\. Dev \(left out: the ballot gave a teller a false share\)/,
    /5\. Zoë \(proxy held by Ben; ballot( [0-9a-f]{5}){4}\)/,
    '3. Cleo (complained of a good ballot)',
    'Yes: 3 (75.0%)',
    'Percentages are of the 4 votes cast, not counting abstentions.',
    /^ {2}Carried$/m,
  ])
    expect(stdout).toMatch(line)
})

test.each([
  ['election', { tally: { counts: [3, 1, 1] }, verdict: { elected: [0], tied: [1, 2] } }],
  ['number', { tally: { averages: [3.5], sum: 14 } }],
  ['hands', { tally: { counts: [1, 1, 0] }, verdict: { outcome: 'not-carried' } }],
])('a stored record of the kind %s gives its result', async (name, result) => {
  expect(await verifyRecord(textOf(name))).toMatchObject(result)
})

test('a record passes as editors save it, and fails with the cause when it says anything else', () => {
  const text = textOf('hands')
  const reordered = JSON.stringify(Object.fromEntries(Object.entries(JSON.parse(text)).reverse()))
  for (const input of [
    `\ufeff${text.replaceAll('\n', '\r\n')}`,
    Buffer.from(`\ufeff${reordered}`, 'utf16le'),
  ])
    expect(verify('-', input).status).toBe(0)
  expect(verify('-', text.replace('not-carried', 'carried'))).toMatchObject({
    status: 1,
    stdout: '',
    stderr: expect.stringContaining('The result’s "verdict" is not what the ballots give'),
  })
  expect(verify('/dev/zero')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('larger than 32 MiB'),
  })
})

test.each([
  [(text) => text.slice(0, 900), 'cut off'],
  [(text) => text.replace('"version": 1', '"version": 2'), 'Its version is 2'],
  [(text) => text.replace('"result":', '"result": {"verdict": "carried"}, "result":'), 'a field twice'],
  [(text) => text.replace('"Ben"', '"Ben "'), 'a character that no record has'],
  [(text) => text.replace('accept', 'reject'), 'is not for this question'],
  [
    (text) => text.replace('"result": {', `"result": {"x": ${'['.repeat(5000)}${']'.repeat(5000)},`),
    'nested',
  ],
  [() => '{"version": 1, "crossChecked": true}', 'a summary of a result'],
  [() => 'null', 'not the record'],
])('a file that is no record is refused with the cause: %#', async (change, words) => {
  await expect(verifyRecord(change(textOf('hands')))).rejects.toThrow(words)
})

/** Each value changed, each entry removed, and one added to each list and object. Of a long list, the ends. */
function* changesOf(value, path = '') {
  if (typeof value === 'string') yield [path, `${value[0] === 'A' ? 'B' : 'A'}${value.slice(1)}`]
  else if (typeof value === 'number') yield [path, value + 1]
  else if (typeof value === 'boolean') yield [path, !value]
  else if (value === null) yield [path, 0]
  else if (Array.isArray(value)) {
    yield [`${path} added`, [...value, value[0] ?? 0]]
    for (const i of new Set(value.length > 0 ? [0, value.length - 1] : [])) {
      yield [`${path}.${i} removed`, value.toSpliced(i, 1)]
      yield [`${path}.${i} nulled`, value.with(i, value[i] === null ? 1 : null)]
      for (const [at, item] of changesOf(value[i], `${path}.${i}`)) yield [at, value.with(i, item)]
    }
  } else {
    yield [`${path} added`, { ...value, note: 'x' }]
    for (const key of Object.keys(value)) {
      yield [`${path}.${key} removed`, { ...value, [key]: undefined }]
      for (const [at, item] of changesOf(value[key], `${path}.${key}`)) yield [at, { ...value, [key]: item }]
    }
  }
}

test.each(['motion', 'hands'])('every change to the record of a %s fails', async (name) => {
  const passed = []
  const changes = [...changesOf(JSON.parse(textOf(name)))]
  for (const [path, changed] of changes)
    await verifyRecord(JSON.stringify(changed)).then(
      () => passed.push(path),
      (error) => error instanceof UserError || passed.push(`${path}: ${error}`),
    )
  expect(changes.length).toBeGreaterThan(150)
  expect(passed).toEqual([])
})
