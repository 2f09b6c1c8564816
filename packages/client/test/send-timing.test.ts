import { expect, test } from 'vitest'
import { SendTiming } from '../src/media/send-timing.ts'

const TAB = { marginMs: 8 }
/** Reports come back this many frames later. */
const REPORT_LAG = 3

/** Sends for a while over a path that takes `delayAt(seconds, frame)` ms. Gives each step, and each frame's lead. */
function follow(seconds, delayAt, { goal = TAB, reserveAt = (_) => 0, headroomAt = (_) => 0 } = {}) {
  const tracker = new SendTiming(goal, 40)
  const [steps, leads, sequences] = [[], [], []]
  let [earlyMs, fastest] = [0, 0]
  for (let frame = 0; frame < 25 * seconds; frame++) {
    tracker.reserveMs = reserveAt(frame / 25)
    tracker.headroomMs = headroomAt(frame / 25)
    earlyMs += 40 * tracker.rate
    fastest = Math.max(fastest, Math.abs(tracker.rate))
    sequences.push(tracker.nextSequence())
    leads.push(earlyMs - delayAt(frame / 25, frame))
    const step =
      frame < REPORT_LAG
        ? 0
        : tracker.handleFeedback(sequences[frame - REPORT_LAG], leads[frame - REPORT_LAG])
    if (step) steps.push(step)
    earlyMs += step
  }
  return { steps, leads, earlyMs, fastest }
}

test('a steady path takes one step, whatever reports were still on their way', () => {
  expect(follow(30, () => 55)).toMatchObject({ steps: [63], earlyMs: 63 })
})

test('one stall changes nothing', () => {
  const stall = (seconds) => 10 + (seconds >= 8 ? Math.max(0, 300 - 1000 * (seconds - 8)) : 0)
  const { steps, leads } = follow(30, stall)
  expect(steps).toEqual([18])
  expect(leads[25 * 10]).toBeLessThan(15)
})

test('jitter is covered while it lasts, and the delay is given back after it', () => {
  const jitter = (seconds, frame) => (seconds > 2 && seconds < 20 && frame % 10 === 0 ? 50 : 0)
  expect(Math.min(...follow(20, jitter).leads.slice(25 * 10))).toBeGreaterThan(0)
  const { steps, earlyMs } = follow(40, jitter)
  expect(steps).toEqual([8])
  expect(earlyMs).toBeLessThan(12)
})

test('a path that becomes longer, and then shorter, is followed within a second', () => {
  const { leads } = follow(20, (seconds) => (seconds > 5 && seconds < 10 ? 200 : 0))
  expect([leads[25 * 6], leads[25 * 11]]).toEqual([8, 8])
})

test.each([200, -200])('two hours with a sound card %i ppm off take no step, and no frame is late', (ppm) => {
  const { steps, leads, fastest } = follow(
    7200,
    (seconds, frame) => (seconds * ppm) / 1000 + ((frame * 5) % 8),
  )
  const sorted = leads.slice(25).sort((a, b) => a - b)
  expect(steps).toHaveLength(1)
  expect(sorted[0]).toBeGreaterThan(0)
  expect(sorted.at(-1)).toBeLessThan(22)
  expect(fastest).toBeLessThan(0.003)
})

test('with headroom, the lead that a spell of jitter left is given back with no step', () => {
  const delayAt = (seconds, frame) => (seconds > 4 && seconds < 14 && frame % 5 === 0 ? 80 : 0)
  expect(follow(60, delayAt).steps).toHaveLength(2)
  const { steps, earlyMs } = follow(60, delayAt, { headroomAt: () => 20 })
  expect(steps).toHaveLength(1)
  expect(earlyMs).toBeLessThan(35)
})

test('headroom saves a frame that is later than any before it, and is given back', () => {
  const delayAt = (_, frame) => (frame === 25 * 15 ? 35 : 0)
  expect(Math.min(...follow(40, delayAt).leads.slice(25))).toBeLessThan(0)
  const { steps, leads, earlyMs } = follow(40, delayAt, { headroomAt: (at) => (at > 4 && at < 20 ? 30 : 0) })
  expect(Math.min(...leads.slice(25))).toBeGreaterThan(0)
  expect(steps).toEqual([8])
  expect(earlyMs).toBeLessThan(12)
})

test.each([35, 55])('when waits of %i ms end, and the headroom with them, no sound is skipped', (ms) => {
  const delayAt = (seconds, frame) => (seconds > 2 && seconds < 25 && frame % 5 === 0 ? ms : 0)
  const { steps, earlyMs } = follow(50, delayAt, { headroomAt: (at) => (at > 7 && at < 29 ? ms + 5 : 0) })
  expect(steps).toEqual([8])
  expect(earlyMs).toBeLessThan(12)
})

test('a reserve is taken without a step, and frames that use it cause no more', () => {
  const busy = (seconds, frame) => (seconds > 15 && frame % 5 === 0 ? 65 : 0)
  const { steps, leads } = follow(60, busy, { reserveAt: (seconds) => (seconds > 4 ? 70 : 0) })
  expect(steps).toEqual([8])
  expect(Math.min(...leads.slice(25))).toBeGreaterThan(0)
  expect(Math.max(...leads)).toBeLessThan(100)
})

test('a script’s sound is never resampled', () => {
  const { steps, fastest } = follow(600, (seconds) => seconds / 5, { goal: { marginMs: 100, slackMs: 150 } })
  expect([steps.length, fastest]).toEqual([2, 0])
})
