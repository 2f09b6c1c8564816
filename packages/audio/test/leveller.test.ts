import { expect, test } from 'vitest'
import { Leveller } from '../src/index.ts'
import { babble, decibels, noise, RATE, rms, tone } from './signals.ts'

const fromDecibels = (dB) => 10 ** (dB / 20)
const sum = (signals) => signals[0].map((_, i) => signals.reduce((all, signal) => all + signal[i], 0))

function levelled(signal) {
  const block = Float64Array.from(signal)
  new Leveller(RATE).process(block)
  return block
}

test('voices 20 dB apart come out within 3 dB of each other', () => {
  const [loud, quiet] = [-20, -40].map((dB) => {
    const voice = sum([babble(9, fromDecibels(dB)), noise(9 * RATE, fromDecibels(dB - 35))])
    return decibels(rms(levelled(voice).subarray(6 * RATE, 7 * RATE)))
  })
  expect(Math.abs(loud - quiet)).toBeLessThan(3)
  expect(Math.abs(loud + 23)).toBeLessThan(3)
})

test('a hundred open microphones together are quieter than one of them was', () => {
  const hiss = noise(100 * RATE, fromDecibels(-40))
  const rooms = Array.from({ length: 100 }, (_, i) => hiss.subarray(i * RATE, (i + 1) * RATE))
  expect(rms(sum(rooms.map(levelled)))).toBeLessThan(rms(rooms[0]) / 2)
})

test('noise after a quiet voice is not turned up with it', () => {
  const voice = babble(9, fromDecibels(-42))
  const room = noise(12 * RATE, fromDecibels(-60))
  const out = levelled(sum([room, Float32Array.from(room, (_, i) => voice[i] ?? 0)]))
  expect(rms(out.subarray(11 * RATE))).toBeLessThan(rms(room) / 10)
})

test('a word after silence loses none of its start', () => {
  const word = Float32Array.from({ length: RATE }, (_, i) => (i < RATE / 2 ? 0 : 0.1 * Math.sin(i / 3)))
  const start = levelled(sum([word, noise(RATE, 0.001)])).subarray(RATE / 2 + 16 * 6, RATE / 2 + 16 * 16)
  expect(rms(start)).toBeGreaterThan(0.9 * rms(word.subarray(RATE / 2)))
})

test.each([0.005, 0.1, 0.5])('a held note of amplitude %f is neither gated nor levelled', (level) => {
  expect(rms(levelled(tone(440, RATE, 5, level)).subarray(4 * RATE)) / (level / Math.SQRT2)).toBeCloseTo(1, 2)
})

test('a shout after a whisper does not clip', () => {
  const out = levelled(Float32Array.of(...babble(3, 0.007).subarray(0, 2 * RATE), ...babble(1, 0.3)))
  expect(out.every((sample) => Math.abs(sample) < 1)).toBe(true)
})
