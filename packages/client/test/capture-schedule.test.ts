import { suiteOf } from '@sotto/he-wasm'
import { DEFAULT_SETTINGS } from '@sotto/protocol'
import { expect, test } from 'vitest'
import { BlockCollector, LONGEST_BLOCK_MS, scheduleAfter } from '../src/media/capture-schedule.ts'
import { Packetizer } from '../src/media/packetizer.ts'

const QUANTUM = 128

/** An audio thread and a sender, joined as in a tab. `frames` has each with the position at which it was made. */
function rig(rate, { settings = DEFAULT_SETTINGS, everyQuantum = false } = {}) {
  const collector = new BlockCollector(rate)
  const state = { position: 0, behindMs: 0, blocks: 0, schedules: 0, scheduled: true, frames: [] }
  const packetizer = new Packetizer({
    shape: suiteOf(settings),
    sampleRate: settings.sampleRate,
    sendAhead: { marginMs: 6 },
    wallClock: () => (1000 * state.position) / rate + state.behindMs,
    onFrame: (samples) => state.frames.push({ samples, position: state.position }),
  })
  packetizer.synchronize({ tick: 0 })
  function capture(seconds, level = 0) {
    const microphone = new Float32Array(QUANTUM).fill(level)
    for (let i = 0; i < (seconds * rate) / QUANTUM; i++) {
      state.position += QUANTUM
      const block = everyQuantum ? { samples: microphone } : collector.push(microphone, QUANTUM)
      if (!block) continue
      state.blocks++
      const startedAt = (1000 * (state.position - block.samples.length)) / rate
      packetizer.push({ samples: block.samples, sampleRate: rate, startedAt })
      if (everyQuantum) continue
      const schedule = scheduleAfter(block, state.scheduled ? packetizer.nextFrame : undefined)
      state.schedules += Number(schedule !== block.schedule)
      collector.schedule = schedule
    }
  }
  return { state, packetizer, capture }
}

test.each([
  [48_000, 40, 0],
  [44_100, 40, 0.02],
  [48_000, 40, -0.02],
  [16_000, 40, 0.001],
  [48_000, 100, 0.001],
])('at %i Hz, with frames of %i ms and a drift of %f, few blocks delay no frame', (rate, batchMs, drift) => {
  const settings = { ...DEFAULT_SETTINGS, batchMs }
  const [scheduled, prompt] = [false, true].map((everyQuantum) => {
    const { state, packetizer, capture } = rig(rate, { settings, everyQuantum })
    capture(2)
    packetizer.timing.rate = drift
    capture(8)
    return state
  })
  const waits = scheduled.frames.map(({ position }, i) => position - prompt.frames[i].position)
  expect(waits.length).toBeGreaterThan(9500 / batchMs)
  expect(Math.max(...waits)).toBeLessThanOrEqual(QUANTUM)
  expect(scheduled.blocks).toBeLessThan(1.02 * Math.ceil(batchMs / LONGEST_BLOCK_MS) * waits.length + 5)
  expect(scheduled.schedules).toBeLessThan(10)
})

test('with no frame to wait for, blocks are short again', () => {
  const { state, capture } = rig(48_000)
  capture(1)
  Object.assign(state, { scheduled: false, blocks: 0 })
  capture(1)
  expect(state.blocks).toBeGreaterThan(88)
  expect(state.blocks).toBeLessThan(96)
})

test.each([0, 120])(
  'an unmute lets out nothing captured before it, with the sender %i ms behind',
  (behindMs) => {
    for (let ms = 0; ms < 40; ms += 3) {
      const { state, packetizer, capture } = rig(48_000)
      capture(0.2 + ms / 1000, 0.5)
      state.behindMs = behindMs
      packetizer.muted = false
      capture(behindMs / 1000, 0.5)
      capture(0.2, 0)
      const peak = () => Math.max(...state.frames.map(({ samples }) => Math.max(...samples)))
      expect(peak()).toBe(0)
      capture(0.1, 0.5)
      expect(peak()).toBeGreaterThan(10_000)
    }
  },
)
