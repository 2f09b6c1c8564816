import { expect, test } from 'vitest'
import { delaysOf, probeNoise } from './delay-probe.ts'

const RATE = 8000
const DELAY_MS = 120
const PIECE_MS = 20
const noise = probeNoise(8, RATE)
const index = (ms) => (ms * RATE) / 1000

/** What a tap records of a signal that starts at `startMs`, if its thread stalls at 3 s for `stallMs`. */
function recording(signal, startMs, stallMs = 0) {
  return {
    samples: Float32Array.from([
      ...signal.subarray(0, index(3000)),
      ...signal.subarray(index(3000 + stallMs)),
    ]),
    sampleRate: RATE,
    timeOf: (seconds) => startMs + 1000 * seconds + (seconds < 3 ? 0 : stallMs),
  }
}

function measure(speaker) {
  const delays = delaysOf(recording(noise, 0), speaker)
  return {
    lostMs: PIECE_MS * delays.filter((delay) => delay === undefined).length,
    delays: [...new Set(delays.filter((delay) => delay !== undefined).map(Math.round))],
  }
}

test('sound that is played whole has its delay, and none is lost', () => {
  expect(measure(recording(noise, DELAY_MS))).toEqual({ lostMs: 0, delays: [DELAY_MS] })
})

test('concealed sound counts as lost', () => {
  const concealed = noise.slice().copyWithin(index(3000), index(1000), index(1200))
  expect(measure(recording(concealed, DELAY_MS))).toEqual({ lostMs: 200, delays: [DELAY_MS] })
})

test('a stall of the audio thread counts as lost, and the sound after it does not', () => {
  const { lostMs, delays } = measure(recording(noise, DELAY_MS, 900))
  expect(delays).toEqual([DELAY_MS])
  // The probe may need one piece to find its place again.
  expect([900, 900 + PIECE_MS]).toContain(lostMs)
})
