// Each person's voice is one bit of every sample, so a mix says exactly who is in it.
import { FULL_SCALE } from '@sotto/audio'
import { suiteOf } from '@sotto/he-wasm'
import type { Settings } from '@sotto/protocol'

const MARKED_PEOPLE = 15

/** The constant that person number `index` says. Beyond the marked ones it is silence. */
export function markerOf(index: number): number {
  return index < MARKED_PEOPLE ? 2 ** index / FULL_SCALE : 0
}

/** Those of `names` who are in a frame, and `noise` if it holds anything that no marker could. */
export function markersIn(samples: Float32Array, settings: Settings, names: readonly string[]): string[] {
  const { frameSamples, overlapSamples } = suiteOf(settings)
  const bits = samples
    .subarray(overlapSamples, frameSamples)
    .reduce((all, sample) => all | (sample * FULL_SCALE), 0)
  const voices = names.filter((_, i) => i < MARKED_PEOPLE && (bits >> i) & 1)
  return bits >>> MARKED_PEOPLE ? [...voices, 'noise'] : voices
}
