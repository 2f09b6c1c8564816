// A frame is the same up and down: for each word m, the two points (m + rs)·G and r·G.
import { OVERLAP_MS, type Settings } from '@sotto/protocol'
import { HINT_WORDS } from '../../params/compact/parameters.ts'
import type { Curve } from './curves.ts'

/** Sixteen voices at full scale. */
export const MAX_SUM = 2 ** 19

/** Sums gather no noise, so this bounds only the mixer's memory. It is the largest meeting in Ueno et al. */
export const MAX_SENDERS = 1024

export type Framing = Pick<Settings, 'sampleRate' | 'batchMs'>

export interface ElGamalLayout {
  readonly frameSamples: number
  readonly overlapSamples: number
  /** Samples, overlap, speaker hint and one check word. */
  readonly words: number
  readonly points: number
  readonly bytes: number
}

export function layoutOf({ coordinateBytes }: Curve, { sampleRate, batchMs }: Framing): ElGamalLayout {
  const frameSamples = (sampleRate * batchMs) / 1000
  const overlapSamples = (sampleRate * OVERLAP_MS) / 1000
  const words = frameSamples + overlapSamples + HINT_WORDS + 1
  return { frameSamples, overlapSamples, words, points: 2 * words, bytes: 4 * words * coordinateBytes }
}
