// The compact suite: BFV with a single prime, and with the samples as a plaintext's coefficients. Frames are
// seeded and rounded on the wire. Masks are RGSW ciphertexts, so the mixer needs no relinearisation keys.
import type { Settings } from '@sotto/protocol'
import { type Ring, SEED_BYTES } from '../rlwe/parameters.ts'
import { CHECK_WORDS, type FrameShape, frameShapeOf, HINT_WORDS } from '../suite.ts'

/** The plain modulus t: the largest prime of 20 bits. */
export const PLAIN_MODULUS = 1_048_573

// The bits that a coefficient keeps on the wire, after modulus switching.
export const UP_BITS = 29
export const DOWN_C0_BITS = 24
export const DOWN_C1_BITS = 29

/** The bytes of a coefficient in a partial sum. */
export const SUM_BYTES = 6

/** A mask is an RGSW ciphertext. It has a row for each of two gadget digits of c0, and of c1. */
export const MASK_ROWS = 4

/** q is the prime that SEAL picks for the ring, with the most bits that the security level allows. */
export const RINGS: Record<Settings['level'], Ring> = {
  128: { level: 128, n: 2048, q: 18_014_398_509_404_161n, qBits: 54, digitBits: 17 },
  256: { level: 256, n: 4096, q: 288_230_376_151_130_113n, qBits: 58, digitBits: 18 },
}

export interface CompactParameters extends Ring, FrameShape {
  /** The coefficients that carry data: samples, overlap, speaker hint and check words. */
  readonly used: number
  readonly upBytes: number
  readonly downC0Bytes: number
  readonly downBytes: number
  readonly maskRowBytes: number
}

export function compactParametersOf(settings: Settings): CompactParameters {
  const ring = RINGS[settings.level]
  const shape = frameShapeOf(settings)
  const used = shape.frameSamples + shape.overlapSamples + HINT_WORDS + CHECK_WORDS
  const downC0Bytes = (used * DOWN_C0_BITS) / 8
  return {
    ...ring,
    ...shape,
    used,
    upBytes: SEED_BYTES + Math.ceil((used * UP_BITS) / 8),
    downC0Bytes,
    downBytes: downC0Bytes + (ring.n * DOWN_C1_BITS) / 8,
    maskRowBytes: SEED_BYTES + (ring.n * ring.qBits) / 8,
  }
}
