import * as fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { Limiter, Playout, Recorder, resample, Resampler, VoiceActivityDetector } from '../src/index.ts'
import { decibels, framesOf, RATE, rms, shape, tone, toneFrames } from './signals.ts'

test('frames add back to exactly what was framed, in any order of arrival', async () => {
  const small = { frameSamples: 80, overlapSamples: 16 }
  const signals = fc.int16Array({ minLength: 8 * 80 + 16, maxLength: 8 * 80 + 16 })
  await fc.assert(
    fc.property(signals, fc.shuffledSubarray([1, 2, 3, 4, 5, 6, 7], { minLength: 7 }), (signal, order) => {
      const frames = framesOf(signal, small)
      const written = []
      const recorder = new Recorder(small, 8000, (samples) => written.push(...samples))
      for (const tick of [0, ...order]) recorder.insert(tick, frames[tick])
      const { delay } = new Limiter(8000, 1)
      expect(written.slice(delay)).toEqual([...signal.subarray(0, 8 * 80 - delay)])
    }),
  )
})

test('a recording keeps its length over a lost frame, and is not padded after a restart', () => {
  let length = 0
  const recorder = new Recorder(shape, RATE, (samples) => (length += samples.length))
  for (const tick of [5000, 5002, 3, 4]) recorder.insert(tick, new Float32Array(672))
  recorder.flush()
  expect(length).toBe(5 * 640)
})

describe('resampling', () => {
  test.each([
    [48_000, 16_000],
    [44_100, 16_000],
    [16_000, 44_100],
    [8000, 48_000],
    [96_000, 8000],
  ])('from %i to %i Hz keeps a tone within −80 dB', (from, to) => {
    const hz = 0.4 * Math.min(from, to)
    const [got, wanted] = [resample(tone(hz, from, 1), from, to), tone(hz, to, 1)]
    expect(got).toHaveLength(to)
    expect(decibels(rms(got.map((x, i) => x - wanted[i]).subarray(400, -400)) / rms(wanted))).toBeLessThan(
      -80,
    )
  })

  test('streams that share a filter, and take turns, each get their own sound', () => {
    const streams = [300, 1100].map((hz) => {
      const input = tone(hz, RATE, 0.1)
      return { input, resampler: new Resampler(RATE, 48_000), read: 0, output: new Float32Array(4000) }
    })
    for (let i = 0; i < 4000; i++) {
      for (const stream of streams) {
        while (stream.resampler.needsInput) stream.resampler.push(stream.input[stream.read++])
        stream.output[i] = stream.resampler.next()
      }
    }
    for (const { input, output } of streams)
      expect(output).toEqual(resample(input, RATE, 48_000).slice(0, 4000))
  })

  test('removes what the lower rate cannot hold', () => {
    expect(decibels(rms(resample(tone(8200, 48_000, 1, 1), 48_000, RATE).subarray(400, -400)))).toBeLessThan(
      -80,
    )
  })
})

describe('the limiter', () => {
  test('holds any signal under its ceiling', async () => {
    await fc.assert(
      fc.property(fc.array(fc.float({ min: -16, max: 16, noNaN: true }), { minLength: 100 }), (signal) => {
        const block = Float64Array.from(signal)
        new Limiter(RATE, 0.9).process(block)
        for (const sample of block) expect(Math.abs(sample)).toBeLessThanOrEqual(0.9 + 1e-6)
      }),
    )
  })

  test('turns a loud tone down instead of clipping it, and then recovers', () => {
    const limiter = new Limiter(RATE, 0.9)
    const [loud, quiet] = [tone(200, RATE, 1, 8), tone(200, RATE, 1, 0.1)]
    limiter.process(loud)
    expect(rms(loud.subarray(800))).toBeCloseTo(0.9 / Math.SQRT2, 1)
    limiter.process(quiet)
    expect(rms(quiet.subarray(8000))).toBeCloseTo(0.1 / Math.SQRT2, 4)
  })
})

test.each([16_000, 44_100, 48_000])(
  'a tone keeps its pitch and level at a speaker of %i Hz',
  (deviceRate) => {
    const playout = new Playout(shape, RATE, deviceRate)
    const sound = toneFrames(2).flatMap((frame, tick) => {
      const out = new Float32Array(deviceRate * 0.04)
      playout.insert(tick, frame)
      playout.render(out)
      return [...out]
    })
    const second = sound.slice(-deviceRate - 1)
    expect(second.filter((x, i) => x >= 0.01 && second[i - 1] < 0.01)).toHaveLength(200)
    expect(rms(second)).toBeCloseTo(0.5 / Math.SQRT2, 3)
  },
)

test('speech is noticed at once, and outlasts a gap between words', () => {
  const activity = new VoiceActivityDetector(RATE)
  const states = [0.001, 0.1, ...Array(11).fill(0.001)].map((level) => {
    activity.push(new Float64Array(640).fill(level))
    return Number(activity.speaking)
  })
  expect(states.join('')).toBe('0111111111100')
})
