import { expect, test } from 'vitest'
import { JitterBuffer } from '../src/jitter-buffer.ts'
import { decibels, largestStep, RATE, rms, shape, tone, toneFrames } from './signals.ts'

/** Plays a tone whose frames arrive at `arrival(tick)` ms, or never. Gives the sound, and the delay at the end. */
function play(seconds, arrival, alter = (frame, _) => frame, headroomAt = (_) => 0) {
  const buffer = new JitterBuffer(shape, RATE)
  const frames = toneFrames(seconds).map(alter)
  // The last frame but ten is marked, to show when it comes out.
  const marked = frames.length - 10
  frames[marked] = frames[marked].with(100, 2)
  const arrivals = frames.map((_, tick) => arrival(tick))
  const sound = new Float32Array(RATE * seconds)
  const outcomes = { played: 0, shortened: 0, stretched: 0, concealed: 0, silent: 0, idle: 0 }
  for (let ms = 0; ms < 1000 * seconds; ms += 2) {
    buffer.headroomMs = headroomAt(ms)
    arrivals.forEach((at, tick) => at <= ms && at > ms - 2 && buffer.insert(tick, frames[tick]))
    outcomes[buffer.pull(sound.subarray(16 * ms, 16 * ms + 32))]++
  }
  const markAt = sound.findIndex((x) => x > 1)
  return { sound: sound.subarray(0, markAt), outcomes, delayMs: (markAt - 100) / 16 - 40 * marked }
}

const SMOOTH = 1.2 * largestStep(tone(200, RATE, 1))

test('a steady stream is played whole, with little delay', () => {
  const { sound, delayMs } = play(4, (tick) => 40 * tick)
  expect(delayMs).toBe(10)
  const original = tone(200, RATE, 4)
  expect(sound.subarray(160 + 32).every((x, i) => Math.abs(x - original[i + 32]) < 1e-4)).toBe(true)
})

test('a lost frame is filled with the voice that came before, with no click', () => {
  const { sound, outcomes } = play(4, (tick) => (tick === 20 ? Infinity : 40 * tick))
  expect(outcomes.concealed - play(4, (tick) => 40 * tick).outcomes.concealed).toBeGreaterThanOrEqual(19)
  expect(largestStep(sound)).toBeLessThan(SMOOTH)
  const [filled, original] = [
    sound.subarray(160 + 12_800, 160 + 13_440),
    tone(200, RATE, 1).subarray(12_800, 13_440),
  ]
  expect(decibels(rms(filled.map((x, i) => x - original[i])) / rms(original))).toBeLessThan(-12)
})

test('a long loss fades to silence', () => {
  const { sound, outcomes } = play(4, (tick) => (tick >= 20 && tick < 30 ? Infinity : 40 * tick))
  expect(rms(sound.subarray(16 * 950, 16 * 1200))).toBe(0)
  expect(outcomes.silent).toBeGreaterThan(140)
})

test('it grows to cover jitter, and then conceals nothing', () => {
  const { outcomes, delayMs } = play(10, (tick) => 40 * tick + (tick % 5 === 3 ? 35 : 0))
  expect(delayMs).toBeGreaterThanOrEqual(35)
  expect(delayMs).toBeLessThan(55)
  expect(outcomes.concealed).toBeLessThan(30)
})

test('it shrinks again after jitter, by whole periods', () => {
  const { sound, outcomes, delayMs } = play(12, (tick) => 40 * tick + (tick < 75 && tick % 5 === 3 ? 90 : 0))
  expect(delayMs).toBeLessThan(30)
  expect(outcomes.shortened).toBeGreaterThan(3)
  expect(largestStep(sound.subarray(4 * RATE))).toBeLessThan(SMOOTH)
})

test('headroom is built up with no break in the sound, covers a stall, and is given back', () => {
  const arrival = (tick) => 40 * tick + (tick === 250 ? 25 : 0)
  const steady = (tick) => 40 * tick
  expect(play(11, arrival).outcomes.concealed).toBeGreaterThan(play(11, steady).outcomes.concealed)
  const headroomAt = (ms) => (ms < 11_000 ? 40 : 0)
  // The test's clock does not follow the buffer's speed, so there are pauses for it to lengthen.
  const withPauses = (frame, tick) => (tick % 50 > 40 ? frame.map(() => 0) : frame)
  expect(play(11, arrival, withPauses, headroomAt).outcomes).toEqual(
    play(11, steady, withPauses, headroomAt).outcomes,
  )
  expect(play(11, steady, undefined, headroomAt).outcomes.stretched).toBe(0)
  expect(play(15, arrival, withPauses, headroomAt).delayMs).toBeLessThan(15)
})

test('with headroom, the delay that a spell of jitter left is not cut out of unbroken sound', () => {
  const arrival = (tick) => 40 * tick + (tick > 25 && tick < 100 && tick % 5 === 0 ? 60 : 0)
  const cuts = (headroomMs) => play(14, arrival, undefined, () => headroomMs).outcomes.shortened
  expect(cuts(0)).toBeGreaterThan(1)
  expect(cuts(20)).toBe(0)
})

test('the delay is back to normal two seconds after a stall', () => {
  const stalled = (tick) => (40 * tick > 1000 && 40 * tick < 1300 ? 1300 : 40 * tick)
  expect(play(3.7, stalled).delayMs).toBeLessThan(30)
})

test('after five dead seconds, a backlog that takes a while to drain is never played', () => {
  // It comes four times as fast as it was made, and catches up at 7.67 s. What is older than a blink is marked.
  const arrival = (tick) => (tick < 25 ? 40 * tick : Math.max(40 * tick, 6000 + 10 * (tick - 25)))
  const markStale = (frame, tick) => (arrival(tick) - 40 * tick > 150 ? frame.map(() => -0.9) : frame)
  const { sound, delayMs } = play(10, arrival, markStale)
  expect(sound.some((x) => x < -0.6)).toBe(false)
  expect(delayMs).toBeLessThan(30)
})

test('nor is a backlog that drains only a twentieth faster than it grows', () => {
  const arrival = (tick) => (tick < 25 ? 40 * tick : 6000 + 38 * (tick - 25))
  const { outcomes } = play(12, arrival)
  expect(outcomes.played).toBeLessThan(26 * 20)
})

test('a path that has become longer is followed', () => {
  expect(play(8, (tick) => 40 * tick + (tick > 25 ? 200 : 0)).delayMs).toBe(210)
})

test.each([200, -200])(
  'two hours with a sound card %i ppm off have no gap, no cut, and a bounded delay',
  (ppm) => {
    // The rate is the lowest and the frames are flat, since only time matters here.
    const small = { frameSamples: 80, overlapSamples: 4 }
    const buffer = new JitterBuffer(small, 2000)
    const [frame, block] = [new Float32Array(84).fill(0.1), new Float32Array(4)]
    let [upsets, longestMs] = [0, 0]
    for (let ms = 0, tick = 0; ms < 7_200_000; ms += 2 / (1 + ppm / 1e6) / buffer.speed) {
      // Frames come up to 7 ms late.
      if (40 * tick + ((tick * 5) % 8) <= ms) buffer.insert(tick++, frame)
      upsets += Number(buffer.pull(block) !== 'played' && ms > 20_000)
      longestMs = Math.max(longestMs, buffer.delayMs)
    }
    expect(upsets).toBe(0)
    expect(longestMs).toBeLessThan(25)
  },
)
