// On the wire, each RGSW row of a mask is a seeded ciphertext: the seed of c1, and then c0 with no rounding.
import { allBelow } from '../rlwe/bits.ts'
import { SEED_BYTES } from '../rlwe/parameters.ts'
import { type CompactParameters, MASK_ROWS } from './parameters.ts'

export function rgswRowsOf(
  { maskRowBytes }: CompactParameters,
  mask: Uint8Array,
): { seed: Uint8Array; c0: Uint8Array }[] {
  return Array.from({ length: MASK_ROWS }, (_, i) => {
    const row = mask.subarray(i * maskRowBytes, (i + 1) * maskRowBytes)
    return { seed: row.subarray(0, SEED_BYTES), c0: row.subarray(SEED_BYTES) }
  })
}

export function isMask(parameters: CompactParameters, bytes: Uint8Array): boolean {
  const { q, qBits, maskRowBytes } = parameters
  if (bytes.length !== MASK_ROWS * maskRowBytes) return false
  return rgswRowsOf(parameters, bytes).every(({ c0 }) => allBelow(q, qBits, c0))
}
