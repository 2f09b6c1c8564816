import { FRESH_VARIANCE } from '../rlwe/parameters.ts'
import type { Circuit } from '../suite.ts'
import { type ClassicParameters, SAMPLE_SCALE } from './parameters.ts'

export const FULL_SCALE = 32_768

/** One sender leaves 9 bits of noise budget in the tightest BFV suite. Quadrupling them costs one bit. */
const BFV_CAPACITY = 4 ** (9 - 2)

/** CKKS is approximate. A meeting is full when the rms error reaches this many steps of a 16-bit sample. */
export const CKKS_MAX_ERROR = 4

/** What one sender adds to each sample, in squared steps. In `ssm`, rescaling after the mute dominates. */
function ckksVariance({ ringSize, feature }: ClassicParameters, mutes: boolean): number {
  const rounding = mutes && feature === 'ssm' ? (1 + (2 * ringSize) / 3) / 12 : 0
  return (FRESH_VARIANCE + rounding) * (ringSize / 2) * (FULL_SCALE / SAMPLE_SCALE) ** 2
}

/** The most senders. It is zero if the suite has too few primes for the circuit. */
export function capacity(ring: ClassicParameters, { mutes, roomSlots }: Circuit): number {
  if ((mutes && ring.feature === 'basic') || (roomSlots > 1 && ring.feature !== 'brp')) return 0
  return ring.scheme === 'bfv' ? BFV_CAPACITY : Math.floor(CKKS_MAX_ERROR ** 2 / ckksVariance(ring, mutes))
}
