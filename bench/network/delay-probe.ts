// Finds each piece of a microphone's noise again at a speaker. Concealment cannot guess noise, so only sound that
// really crossed is found.
import { resample } from '@sotto/audio'
import { Random } from '../../testbed/random.ts'
import type { Recording } from '../support/tab-to-tab/audio-taps.ts'

/** The noise is in the band that every voice codec keeps best, and this rate holds it with room to align. */
const BAND_HZ = [250, 1500] as const
const RATE = 8000
const PIECE = RATE * 0.02
/** By chance, the best of all delays reaches about 0.55. */
const FOUND = 0.75
const MOST_DELAY_MS = 700

export function probeNoise(seconds: number, sampleRate: number): Float32Array {
  const random = new Random(1)
  const [low, high] = BAND_HZ
  // Two streams of noise up to half the band's width, turned onto its middle.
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

/** For each 20 ms of the microphone, its delay in milliseconds, or nothing if it was never played. */
export function delaysOf(microphone: Recording, speaker: Recording): (number | undefined)[] {
  const [said, heard] = [microphone, speaker].map((take) =>
    resample(take.samples, take.sampleRate, RATE),
  ) as [Float32Array, Float32Array]
  const reach = (RATE * MOST_DELAY_MS) / 1000
  const skew = Math.round(((microphone.timeOf(0) - speaker.timeOf(0)) * RATE) / 1000)
  const delays = []
  let lag = 0
  for (let at = RATE / 2; at + skew + reach + PIECE < heard.length && at + PIECE < said.length; at += PIECE) {
    const piece = said.subarray(at, at + PIECE)
    // A fake microphone drops out when the machine is busy. That is no fault of the call's.
    if (
      piece.some(
        (sample, i) => i > 8 && Math.abs(sample) + Math.abs(piece[i - 3]!) + Math.abs(piece[i - 8]!) < 1e-4,
      )
    )
      continue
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
  let bestLikeness = FOUND
  for (let at = from; at <= to; at++) {
    let product = 0
    let energy = 1e-9
    for (let i = 0; i < piece.length; i++) {
      product += piece[i]! * signal[at + i]!
      energy += signal[at + i]! ** 2
    }
    const likeness = product / Math.sqrt(energy * ownEnergy)
    if (likeness > bestLikeness) [best, bestLikeness] = [at, likeness]
  }
  return best
}
