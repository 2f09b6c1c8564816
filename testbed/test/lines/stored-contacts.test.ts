import { readFileSync } from 'node:fs'
import { contactKeyFor } from '@sotto/client'
import { safetyCodeFor } from '@sotto/client/testing'
import { expect, test } from 'vitest'

const STORED = JSON.parse(readFileSync(new URL('../stored-v1.json', import.meta.url), 'utf8'))

test('an identity that the first release stored gives the same contact key and safety code', () => {
  const { identity, name, key, codeOfOnesAndTwos } = STORED.contact
  expect(contactKeyFor(identity, name)).toBe(key)
  expect(safetyCodeFor(new Uint8Array(32).fill(1), new Uint8Array(32).fill(2))).toBe(codeOfOnesAndTwos)
})
