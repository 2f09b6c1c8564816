import type { Settings } from '@sotto/protocol'

/** The plain modulus t: the largest prime of 20 bits. */
export const PLAIN_MODULUS = 1_048_573

export const SEED_BYTES = 64

// How many top bits of a coefficient cross the wire.
export const UP_BITS = 29
export const DOWN_C0_BITS = 24
export const DOWN_C1_BITS = 29

/** The bytes of a coefficient in a sum that passes between mixers. */
export const SUM_BYTES = 6

// What follows the samples in a plaintext.
export const NAMED_SPEAKERS = 8
export const HINT_WORDS = NAMED_SPEAKERS + 1
export const CHECK_WORDS = 3

/** A mask is an RGSW ciphertext: two digits, for each of c0 and c1. */
export const MASK_ROWS = 4

const OVERLAP_MS = 2

export interface Ring {
  readonly level: Settings['level']
  readonly n: number
  /** The prime that SEAL picks for this ring at the most bits that the level allows. */
  readonly q: bigint
  readonly qBits: number
  /** A ciphertext meets a mask as two digits of this many bits. */
  readonly digitBits: number
}

export const RINGS: Record<Settings['level'], Ring> = {
  128: { level: 128, n: 2048, q: 18_014_398_509_404_161n, qBits: 54, digitBits: 17 },
  256: { level: 256, n: 4096, q: 288_230_376_151_130_113n, qBits: 58, digitBits: 18 },
}

export interface CompactParameters extends Ring {
  readonly frameSamples: number
  readonly overlapSamples: number
  /** The coefficients that carry data: samples, overlap, speaker hint and check words. */
  readonly used: number
  readonly upBytes: number
  readonly downC0Bytes: number
  readonly downBytes: number
  readonly maskRowBytes: number
}

export function compactParametersOf({ level, sampleRate, batchMs }: Settings): CompactParameters {
  const ring = RINGS[level]
  const frameSamples = (sampleRate * batchMs) / 1000
  const overlapSamples = (sampleRate * OVERLAP_MS) / 1000
  const used = frameSamples + overlapSamples + HINT_WORDS + CHECK_WORDS
  const downC0Bytes = (used * DOWN_C0_BITS) / 8
  return {
    ...ring,
    frameSamples,
    overlapSamples,
    used,
    upBytes: SEED_BYTES + Math.ceil((used * UP_BITS) / 8),
    downC0Bytes,
    downBytes: downC0Bytes + (ring.n * DOWN_C1_BITS) / 8,
    maskRowBytes: SEED_BYTES + (ring.n * ring.qBits) / 8,
  }
}
