// The classic suites: the twelve configurations of Hasselquist, Johansson and Carlsson, "Now is the Time"
// (CCSW 2023). Samples are batched in slots, and masks are applied by ciphertext multiplication.
import { type ClassicName, type ClassicTraits, traitsOf } from '@sotto/protocol'
import type { RnsParameters } from '../rlwe/parameters.ts'

export const SAMPLE_SCALE = 2 ** 30

/** What SEAL picks: its default chain for BFV, and primes of 60, 30 … 30 and 60 bits for CKKS. */
const PRIMES: Record<ClassicName, readonly bigint[]> = {
  'bfv-128-basic': [18014398492704769n],
  'bfv-128-ssm': [68719403009n, 68719230977n, 137438822401n],
  'bfv-128-brp': [8796092858369n, 8796092792833n, 17592186028033n, 17592185438209n, 17592184717313n],
  'bfv-256-basic': [288230376135196673n],
  'bfv-256-ssm': [549755731969n, 549755486209n, 1099511480321n],
  'bfv-256-brp': [140737488125953n, 140737487306753n, 140737486716929n, 281474976546817n, 281474976317441n],
  'ckks-128-basic': [1152921504606830593n],
  'ckks-128-ssm': [1152921504606748673n, 1073692673n, 1152921504606830593n],
  'ckks-128-brp': [1152921504606748673n, 1073643521n, 1073692673n, 1152921504606830593n],
  'ckks-256-basic': [1152921504606830593n],
  'ckks-256-ssm': [1152921504606683137n, 1073643521n, 1152921504606748673n],
  'ckks-256-brp': [1152921504606683137n, 1073479681n, 1073643521n, 1152921504606748673n],
}

/**
 * A `brp` suite spends one prime on multiplying the mute by the room masks. The other 90 bits cannot hold
 * three factors of 2^30 and a sum of voices, so there a mask's scale is its prime divided by this.
 */
export const BRP_MASK_SHRINK = 4

/** The fewest primes with which a ciphertext can be multiplied and still decrypt. */
export const MIN_PRIMES_TO_MULTIPLY = 2

export interface ClassicParameters extends RnsParameters, Pick<ClassicTraits, 'feature' | 'slots'> {
  readonly name: ClassicName
  /** CKKS only: the scale of a mask, and of a downlink frame. */
  readonly scales: { mask: number; down: number }
}

export function classicParametersOf(name: ClassicName): ClassicParameters {
  const traits = traitsOf(name)
  const keyPrimes = PRIMES[name]
  // Basic suites never relinearise, so they need no special prime.
  const primes = traits.feature === 'basic' ? keyPrimes : keyPrimes.slice(0, -1)
  const shrink = traits.feature === 'brp' ? BRP_MASK_SHRINK : 1
  const mask = traits.feature === 'basic' ? SAMPLE_SCALE : Number(primes.at(-1)) / shrink
  const down = traits.feature === 'brp' ? (SAMPLE_SCALE * mask * mask) / Number(primes[1]) : SAMPLE_SCALE
  // The largest prime of 20 bits that allows batching in this ring.
  const plainModulus = traits.ringSize > 8192 ? 786_433 : 1_032_193
  return { ...traits, name, primes, keyPrimes, plainModulus, scales: { mask, down } }
}

/** The memory of a mask with this many primes, with all the copies that `ClassicMask` may cache. */
export function maskMemoryOf(ringSize: number, primes: number): number {
  let residues = primes > MIN_PRIMES_TO_MULTIPLY ? primes - 1 : 0
  for (let count = MIN_PRIMES_TO_MULTIPLY; count <= primes; count++) residues += count
  return 16 * ringSize * residues
}
