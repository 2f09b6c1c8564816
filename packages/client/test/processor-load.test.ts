import { expect, test } from 'vitest'
import { ProcessorLoad } from '../src/media/processor-load.ts'

/** The seconds at which the headroom changed, with its new value. */
function changes(seconds, waitAt) {
  const load = new ProcessorLoad()
  const changed = []
  for (let block = 0; block < 25 * seconds; block++) {
    const { headroomMs } = load
    load.observe(waitAt(block / 25, block), 40)
    if (load.headroomMs !== headroomMs) changed.push([Math.round(block / 25), load.headroomMs])
  }
  return changed
}

test('short waits, a slow start and one long stall are not a busy processor', () => {
  expect(changes(60, (_, block) => block % 9)).toEqual([])
  expect(changes(60, (seconds) => (seconds < 3.5 ? 200 : 0))).toEqual([])
  expect(changes(60, (seconds) => (seconds > 9.8 && seconds < 10.4 ? 500 : 0))).toEqual([])
})

test('waits that keep coming bring headroom, up to a limit, until they stop', () => {
  const waits = (ms) => (seconds, block) => (seconds > 10 && seconds < 30 && block % 25 === 5 ? ms : 1)
  expect(changes(60, waits(24))).toEqual([
    [15, 30],
    [37, 20],
    [41, 10],
    [45, 0],
  ])
  expect(changes(20, waits(300))).toEqual([[15, 60]])
})
