// Threshold CKKS for averages. Values are a plaintext's coefficients, and ballots are only ever added.
import type { RnsParameters } from '../rlwe/parameters.ts'

export const N = 4096
/** 93 bits in all: room for a sum of weights, and below it for the noise flooding (or smudging). */
export const PRIMES = [140_737_488_273_409n, 70_368_743_669_761n] as const
/** SEAL encrypts with one more prime and then drops it. This is the smallest possible, and makes 109 bits. */
const SPECIAL_PRIME = 40_961n

export const POLL_RING: RnsParameters = {
  name: 'polls',
  scheme: 'ckks',
  level: 128,
  ringSize: N,
  plainModulus: 0,
  primes: PRIMES,
  keyPrimes: [...PRIMES, SPECIAL_PRIME],
}

/** A sum stays below 2^91, so that one which is negative or too large can be recognised. */
const VALUE_BITS = 91
/** The flooding exceeds the total's own noise by this many bits. The aim is 40, and measurements scatter. */
const FLOOD_MARGIN_BITS = 41
const SIGMAS = 8

export interface Scaling {
  slots: number
  scaleBits: number
  /** Each decryption share is flooded with noise that is uniform within ±2^floodBits. */
  floodBits: number
  /** A decrypted sum is within this of the true one. */
  tolerance: number
}

/** A total's standard deviation. A ballot's noise is the special prime's rounding, times the joint key. */
export function totalNoiseOf(ballots: number, shares: number): number {
  return Math.sqrt((ballots * (1 + (2 / 3) * N * shares)) / 12)
}

/** `bound` is the largest value that any sum can have. */
export function scalingFor(poll: { slots: number; bound: number; ballots: number; shares: number }): Scaling {
  const { slots, bound, ballots, shares } = poll
  const scaleBits = Math.floor(VALUE_BITS - Math.log2(bound))
  const floodBits = Math.ceil(Math.log2(Math.sqrt(3) * totalNoiseOf(ballots, shares))) + FLOOD_MARGIN_BITS
  const flooded = SIGMAS * Math.sqrt(shares / 3) * 2 ** (floodBits - scaleBits)
  // The second term is a double's own rounding error, which can be the larger.
  return { slots, scaleBits, floodBits, tolerance: flooded + bound * 2 ** -50 }
}
