import { afterEach, beforeEach, expect, test, vi } from 'vitest'

let stored, full
beforeEach(() => {
  ;[stored, full] = [new Map(), false]
  const localStorage = {
    getItem: (key) => stored.get(key) ?? null,
    removeItem: (key) => stored.delete(key),
    setItem(key, text) {
      if (full) throw new DOMException('', 'QuotaExceededError')
      stored.set(key, text)
    },
  }
  vi.stubGlobal('window', { localStorage })
})
afterEach(() => vi.unstubAllGlobals())

const keyOf = (i) => i.toString(16).padStart(64, 'a')
const party = (name, i) => ({ member: 2, name, contactKey: keyOf(i) })
const everything = () => [...stored].flat().join()

/** A page that has just loaded, in a meeting with lines on. */
async function visit() {
  vi.resetModules()
  const contacts = new (await import('./contact-key-verifier.ts')).ContactKeyVerifier()
  const lines = { setMuted: vi.fn(), answer() {} }
  let since = 0
  contacts.checkCall(lines, { on: true })
  return {
    contacts,
    lines,
    talk: (peer) => contacts.checkCall(lines, { on: true, call: { ...peer, since: ++since } }),
  }
}

test('a key is new, then known, then compared, and another key under the name has changed', async () => {
  const [ben, impostor] = [party('Ben', 1), party('ben ', 2)]
  const first = await visit()
  first.talk(ben)
  expect(first.contacts.verdictOn(ben)).toBe('new')
  const second = await visit()
  expect(second.contacts.verdictOn(ben)).toBe('known')
  second.contacts.confirm(ben)
  second.talk(impostor)
  second.talk(ben)
  const { contacts } = await visit()
  expect([ben, impostor, party('Cleo', 1)].map((one) => contacts.verdictOn(one))).toEqual([
    'compared',
    'changed',
    'new',
  ])
})

test('a changed key mutes the line, unless its ring was answered with the warning in view', async () => {
  const { contacts, lines, talk } = await visit()
  talk(party('Ben', 1))
  contacts.answer(lines, party('Ben', 2))
  talk(party('Ben', 2))
  expect(lines.setMuted).not.toHaveBeenCalled()
  talk(party('Ben', 2))
  contacts.answer(lines, party('Ben', 1))
  talk(party('Ben', 3))
  expect(lines.setMuted.mock.calls).toEqual([[true], [true]])
})

test('storage has the same form with no call as with many, and its table looks random', async () => {
  const form = () => [...stored].map(([key, text]) => [key, text.length])
  const { contacts, talk } = await visit()
  const before = form()
  for (let i = 0; i < 20; i++) talk(party(`Source ${i}`, i))
  contacts.confirm(party('Source 3', 3))
  expect(form()).toEqual(before)
  expect(everything()).not.toMatch(/Source \d|aaaaaaaa/)
  const table = Buffer.from(JSON.parse(stored.get('sotto.contact-table')).table, 'base64')
  const words = Array.from({ length: table.length / 4 }, (_, i) => table.readUInt32BE(4 * i))
  // Neither free cells nor an item's copies repeat. Chance gives half a repeat on average.
  expect(words.length - new Set(words).size).toBeLessThan(12)
})

const NAMED = Array.from({ length: 2000 }, (_, i) => ({
  key: keyOf(i),
  name: `Source ${i % 1990}`,
  compared: i % 3 === 0,
}))

test('a full list with names migrates whole, and is erased', async () => {
  stored.set('sotto.contacts', JSON.stringify({ version: 1, pins: NAMED }))
  vi.resetModules()
  ;(await import('./pins.ts')).migratePins()
  expect([...stored.keys()]).toEqual(['sotto.contact-table'])
  const { contacts } = await visit()
  const verdicts = (key) => NAMED.map(({ name }, i) => contacts.verdictOn(party(name, key ?? i)))
  expect(verdicts()).toEqual(NAMED.map(({ compared }) => (compared ? 'compared' : 'known')))
  expect(new Set(verdicts(9999))).toEqual(new Set(['changed']))
})

test('with storage full the list stays, and still counts', async () => {
  const list = JSON.stringify({ version: 1, pins: NAMED.slice(0, 2) })
  stored.set('sotto.contacts', list)
  full = true
  const { contacts, talk } = await visit()
  talk(party('Cleo', 7))
  talk(party('Dev', 8))
  expect([party('Source 0', 0), party('Cleo', 9)].map((one) => contacts.verdictOn(one))).toEqual([
    'compared',
    'changed',
  ])
  expect([...stored]).toEqual([['sotto.contacts', list]])
})

test('two tabs keep each other’s pins', async () => {
  const [one, other] = [await visit(), await visit()]
  one.talk(party('Ben', 1))
  other.talk(party('Cleo', 2))
  other.talk(party('Ben', 3))
  expect(other.lines.setMuted).toHaveBeenCalled()
  const { contacts } = await visit()
  expect([party('Ben', 1), party('Cleo', 2)].map((peer) => contacts.verdictOn(peer))).toEqual([
    'known',
    'known',
  ])
})

test('a first key is no longer trusted once another has been compared in its place', async () => {
  const [impostor, ben] = [party('Ben', 1), party('Ben', 2)]
  const first = await visit()
  first.talk(impostor)
  first.talk(ben)
  first.contacts.confirm(ben)
  const { contacts, lines, talk } = await visit()
  talk(impostor)
  expect([impostor, ben].map((one) => contacts.verdictOn(one))).toEqual(['changed', 'compared'])
  expect(lines.setMuted).toHaveBeenCalledWith(true)
})
