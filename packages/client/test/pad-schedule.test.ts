import { expect, test } from 'vitest'
import { PadSchedule } from '../src/media/pad-schedule.ts'

const keys = { allRoomsKey: Uint8Array.of(1), roomKey: Uint8Array.of(2), place: 1, leads: false }

test.each([
  ['steps back', [5, 6, 4, 6, 7], [5, 6, 7]],
  ['passes 32 bits', [1, 2, 2 ** 32 - 1, 2 ** 32, 2 ** 32 + 1], [1, 2, 2 ** 32 - 1]],
])('no pad serves twice when the tick %s', (_, ticks, padded) => {
  const schedule = new PadSchedule()
  expect(ticks.filter((tick) => schedule.padFor(keys, tick, 'room').applied)).toEqual(padded)
})
