import { readFileSync } from 'node:fs'
import {
  createHostRecord,
  createIdentity,
  mergeRecords,
  openKeyFile,
  readKeyFile,
  sealKeyFile,
} from '@sotto/client'
import { DEFAULT_SETTINGS, LIMITS } from '@sotto/protocol'
import { expect, test } from 'vitest'
import { withNewLink } from '../src/session/leader-state.ts'

const PASSPHRASE = 'crème brûlée at noon'
/** Written by the first release. Every later one must open it. */
const VERSION_1 = readFileSync(new URL('host-keys-v1.json', import.meta.url), 'utf8')

const problemOf = (text) => {
  try {
    readKeyFile(text)
    return undefined
  } catch (error) {
    return error.problem
  }
}

test('keys come back whole, however the accents were typed and the lines were ended', async () => {
  const identity = createIdentity()
  const keys = { identity, meetings: [{ ...createHostRecord(DEFAULT_SETTINGS, identity), title: 'Board' }] }
  const file = await sealKeyFile(keys, PASSPHRASE)
  expect(Buffer.from(JSON.parse(file).sealed, 'base64').toString('latin1') + file).not.toMatch(
    /Board|meetingKey/,
  )
  expect(await openKeyFile(`\ufeff${file.replaceAll('\n', '\r\n')}`, PASSPHRASE.normalize('NFD'))).toEqual(
    keys,
  )
})

test('a file of version 1 opens, and only with its passphrase', async () => {
  expect(await openKeyFile(VERSION_1, PASSPHRASE)).toMatchObject({
    identity: '11'.repeat(32),
    meetings: [
      { title: 'Board', meetingKey: '22'.repeat(32), ledger: { people: [{ member: 2, removed: true }] } },
    ],
  })
  await expect(openKeyFile(VERSION_1, 'creme brulee at noon')).rejects.toThrow(
    'This passphrase does not open',
  )
})

test.each([
  ['damaged', VERSION_1.slice(0, -40)],
  [
    'damaged',
    VERSION_1.replace(/("sealed": ".{50})(.)/, (_, start, one) => start + (one === 'A' ? 'B' : 'A')),
  ],
  ['damaged', VERSION_1.replace('"salt"', '"slat"')],
  ['newer', VERSION_1.replace('"version": 1', '"version": 2')],
  ['not-keys', ''],
  ['not-keys', '{"name": "sotto"}'],
  ['too-large', ' '.repeat(LIMITS.keyFileBytes + 1)],
])('a bad file is called %s before any passphrase is tried (%#)', (problem, text) => {
  expect(problemOf(text)).toBe(problem)
})

test('a short passphrase is refused', async () => {
  await expect(sealKeyFile({ identity: createIdentity(), meetings: [] }, 'hunter2')).rejects.toThrow(
    '12 to 1000',
  )
})

test('an old copy of a record undoes no revocation, removal or new link', () => {
  const record = createHostRecord(DEFAULT_SETTINGS)
  const person = {
    signingKey: createIdentity(),
    member: 2,
    muted: false,
    room: 0,
    roomNow: 0,
    removed: false,
  }
  const copy = {
    ...record,
    charter: { version: 1, coHosts: [{ key: person.signingKey, expires: 9e12 }] },
    ledger: { ...record.ledger, lastEpoch: 9, people: [person] },
  }
  const original = {
    ...record,
    charter: { version: 2, coHosts: [] },
    ledger: {
      ...record.ledger,
      lastEpoch: 3,
      links: withNewLink(record.ledger.links),
      people: [{ ...person, removed: true }],
    },
  }
  for (const merged of [mergeRecords(copy, original), mergeRecords(original, copy)])
    expect(merged).toEqual({ ...original, ledger: { ...original.ledger, lastEpoch: 9 } })
})
