// A voice marker gives each person one bit of every sample, so a mix shows exactly who is in it.
import { FULL_SCALE } from '@sotto/audio'
import { suiteOf } from '@sotto/he-wasm'
import type { Settings } from '@sotto/protocol'

const MARKED_PEOPLE = 15

/** The constant sample value of person number `index`. Anyone past the first 15 is silent. */
export function markerOf(index: number): number {
  return index < MARKED_PEOPLE ? 2 ** index / FULL_SCALE : 0
}

/** The people whose markers are in a frame, and `noise` if it holds anything that is no marker. */
export function markersIn(samples: Float32Array, settings: Settings, names: readonly string[]): string[] {
  const { frameSamples, overlapSamples } = suiteOf(settings)
  const bits = samples
    .subarray(overlapSamples, frameSamples)
    .reduce((all, sample) => all | (sample * FULL_SCALE), 0)
  const voices = names.filter((_, i) => i < MARKED_PEOPLE && (bits >> i) & 1)
  return bits >>> MARKED_PEOPLE ? [...voices, 'noise'] : voices
}
