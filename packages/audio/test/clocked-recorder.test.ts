import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { ClockedRecorder } from '../src/index.ts'

const FRAME_MS = 40
const shape = { frameSamples: 320, overlapSamples: 0 }
const run = (count, firstTick, firstMs, everyMs = FRAME_MS) =>
  Array.from({ length: count }, (_, i) => [firstTick + i, firstMs + i * everyMs])

/** Takes [tick, time] for each frame. Gives the recording as stretches of sound and silence, in milliseconds. */
function record(events, endMs) {
  const [stretches, gaps] = [[], []]
  let ms = 0
  const write = (samples) => {
    const kind = samples[160] === 0 ? 'silence' : 'sound'
    if (stretches.at(-1)?.[0] !== kind) stretches.push([kind, 0])
    stretches.at(-1)[1] += FRAME_MS
    ms += FRAME_MS
  }
  const recorder = new ClockedRecorder({ shape, sampleRate: 8000, write, gap: (gap) => gaps.push(gap) })
  let aheadMs = 0
  for (const event of events) {
    if (event === 'lost') recorder.interrupt()
    else {
      recorder.insert(event[0], new Float32Array(320).fill(0.1), event[1])
      aheadMs = Math.max(aheadMs, ms - event[1])
    }
  }
  recorder.finish(endMs)
  return { stretches, gaps, ms, aheadMs }
}

test.each([
  ['a stall', run(250, 625, 25_000)],
  ['a restart of the server', ['lost', ...run(250, 0, 25_000)]],
  ['a reconnect to ticks that stood still', ['lost', ...run(250, 250, 25_000)]],
  ['ticks that start again unannounced', run(250, 0, 25_000)],
  ['ticks that leap', run(250, 4e9, 25_000)],
])('15 s lost to %s are 15 s of silence, and are reported', (_, after) => {
  const { stretches, gaps } = record([...run(250, 0, 0), ...after], 35_000)
  expect(stretches).toEqual([
    ['sound', 10_000],
    ['silence', 15_000],
    ['sound', 10_000],
  ])
  expect(gaps).toEqual([{ atMs: 10_000, ms: 15_000 }])
})

test('frames that waited out a stall, or changed places, go where their ticks say', () => {
  const swapped = [
    [376, 15_000],
    [375, 15_040],
  ]
  const events = [...run(250, 0, 0), ...run(50, 250, 14_000, 0), ...run(25, 350, 14_000), ...swapped]
  expect(record(events, 15_080).stretches).toEqual([
    ['sound', 12_000],
    ['silence', 2000],
    ['sound', 1080],
  ])
})

test('one lost frame and a silent end are gaps too', () => {
  const { gaps, ms } = record([...run(10, 0, 0), ...run(89, 11, 440)], 20_000)
  expect([gaps, ms]).toEqual([
    [
      { atMs: 400, ms: 40 },
      { atMs: 4000, ms: 16_000 },
    ],
    20_000,
  ])
})

test('whatever the ticks and their pace, the recording stays within about a second of the clock', async () => {
  const step = fc.oneof(fc.integer({ min: -3, max: 30 }), fc.integer({ min: -1e6, max: 1e6 }))
  const stretch = fc.tuple(fc.integer({ min: 1, max: 100 }), step, fc.constantFrom(0, 4, 40, 200))
  await fc.assert(
    fc.property(fc.array(stretch, { minLength: 1, maxLength: 6 }), (stretches) => {
      let [tick, now] = [0, 0]
      const lies = stretches.flatMap(([count, ticks, ms]) =>
        Array.from({ length: count }, () => [(tick += ticks), (now += ms)]),
      )
      const { ms, aheadMs, gaps, stretches: written } = record([[0, 0], ...lies], now)
      expect(Math.max(aheadMs, Math.abs(ms - now))).toBeLessThanOrEqual(1000 + 2 * FRAME_MS)
      expect(gaps.map((gap) => gap.ms)).toEqual(
        written.flatMap(([kind, length]) => (kind === 'silence' ? length : [])),
      )
    }),
  )
})
