import { expect, test } from 'vitest'
import { MAX_SHOWN, shortlist } from './shortlist.ts'

const people = Array.from({ length: 3000 }, (_, i) => ({
  member: i + 1,
  name: i === 2500 ? 'Zoë Ångström' : `Guest ${i}`,
  me: i === 2999,
  hand: i === 2000,
  audience: i >= 50,
}))

test('of thousands, oneself, raised hands and speakers get a row before the audience', () => {
  const { shown, more } = shortlist(people, '')
  expect([shown.size, more]).toEqual([MAX_SHOWN, people.length - MAX_SHOWN])
  expect([3000, 2001, 50, 2501].map((member) => shown.has(member))).toEqual([true, true, true, false])
})

test('a search minds neither case nor accents', () => {
  expect(shortlist(people, ' zoe ANG')).toEqual({ shown: new Set([2501]), more: 0 })
})
