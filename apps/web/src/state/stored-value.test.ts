import { expect, test, vi } from 'vitest'
import { z } from 'zod'
import { storedValue } from './stored-value.ts'

test('a value is stored again after site data is cleared, or another tab has replaced it', () => {
  const items = new Map()
  const localStorage = {
    getItem: (key) => items.get(key) ?? null,
    setItem: (key, text) => items.set(key, text),
  }
  vi.stubGlobal('window', { localStorage })
  const value = storedValue('localStorage', 'key', z.string())
  value.write('mine')
  items.clear()
  expect([value.write('mine'), items.get('key')]).toEqual([true, '"mine"'])
  items.set('key', '"theirs"')
  expect([value.read(), value.write('mine'), items.get('key')]).toEqual(['theirs', true, '"mine"'])
})
