// Measures a call's delay by cross-correlation: it looks for each 20 ms of the microphone's noise in what the
// speaker played. Loss concealment cannot guess noise, so only sound that really arrived is found.
import { resample } from '@sotto/audio'
import { Random } from '../../testbed/random.ts'
import type { Recording } from '../support/tab-to-tab/audio-taps.ts'

/** The band that every voice codec keeps best. */
const BAND_HZ = [250, 1500] as const
/** Several times the band's top, so that a piece can be aligned finely. */
const RATE = 8000
const PIECE = RATE * 0.02
/** The correlation that counts as a match. By chance alone, the best of all delays reaches about 0.55. */
const MATCH_THRESHOLD = 0.75
const MAX_DELAY_MS = 700

export function probeNoise(seconds: number, sampleRate: number): Float32Array {
  const random = new Random(1)
  const [low, high] = BAND_HZ
  // Two streams of low-pass noise, modulated in quadrature onto the middle of the band.
  const stream = (): Float32Array =>
    resample(
      Float32Array.from({ length: seconds * (high - low) }, () => random.below(2001) / 1000 - 1),
      high - low,
      sampleRate,
    )
  const [real, imaginary] = [stream(), stream()]
  return real.map((sample, i) => {
    const angle = (Math.PI * (low + high) * i) / sampleRate
    return 0.12 * (sample * Math.cos(angle) + imaginary[i]! * Math.sin(angle))
  })
}

/** For each 20 ms of the microphone, its delay in milliseconds, or undefined if it was never played. */
export function delaysOf(microphone: Recording, speaker: Recording): (number | undefined)[] {
  const [said, heard] = [microphone, speaker].map((recording) =>
    resample(recording.samples, recording.sampleRate, RATE),
  ) as [Float32Array, Float32Array]
  const reach = (RATE * MAX_DELAY_MS) / 1000
  const skewAt = (at: number, last: number): number => {
    const behindMs = microphone.timeOf(at / RATE) - speaker.timeOf(Math.max(0, at + last) / RATE)
    return Math.max(-at, last) + Math.round((behindMs * RATE) / 1000)
  }
  let skew = skewAt(0, 0)
  const delays = []
  let lag = 0
  for (let at = RATE / 2; at + skew + reach + PIECE < heard.length && at + PIECE < said.length; at += PIECE) {
    // A stalled audio thread records nothing, which shifts all that follows.
    skew = skewAt(at, skew)
    const piece = said.subarray(at, at + PIECE)
    // Chromium's fake microphone drops out on a busy machine. Those pieces are not counted against the call.
    const isDropout = (sample: number, i: number): boolean =>
      i > 8 && Math.abs(sample) + Math.abs(piece[i - 3]!) + Math.abs(piece[i - 8]!) < 1e-4
    if (piece.some(isDropout)) continue
    const found =
      find(piece, heard, at + lag - 4, at + lag + 4) ??
      find(piece, heard, Math.max(0, at + skew), at + skew + reach)
    if (found !== undefined) lag = found - at
    delays.push(found && speaker.timeOf(found / RATE) - microphone.timeOf(at / RATE))
  }
  return delays
}

function find(piece: Float32Array, signal: Float32Array, from: number, to: number): number | undefined {
  const ownEnergy = piece.reduce((sum, sample) => sum + sample * sample, 0)
  let best: number | undefined
  let bestCorrelation = MATCH_THRESHOLD
  for (let at = from; at <= Math.min(to, signal.length - piece.length); at++) {
    let product = 0
    let energy = 1e-9
    for (let i = 0; i < piece.length; i++) {
      product += piece[i]! * signal[at + i]!
      energy += signal[at + i]! ** 2
    }
    const correlation = product / Math.sqrt(energy * ownEnergy)
    if (correlation > bestCorrelation) [best, bestCorrelation] = [at, correlation]
  }
  return best
}
