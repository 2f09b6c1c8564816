// The side of threshold CKKS that needs no key: formats, sums, and combining decryption shares.
import { invert } from '@noble/curves/abstract/modular.js'
import { N, PRIMES, type Scaling } from './parameters.ts'
import { ballotLayout, decryptionShareLayout } from './rns-polynomial-codec.ts'

export { type Scaling, scalingFor, totalNoiseOf } from './parameters.ts'
export * from './rns-polynomial-codec.ts'
export * from './sharing.ts'

/** A key share is a ternary key at two bits a coefficient, and then the seed of its noise flooding. */
export const PACKED_KEY_BYTES = N / 4
export const KEY_SHARE_BYTES = PACKED_KEY_BYTES + 32

/** A coefficient is −1, 0 or 1, so no field has both of its bits set. */
export function isKeyShare(bytes: Uint8Array): boolean {
  return (
    bytes.length === KEY_SHARE_BYTES &&
    bytes.subarray(0, PACKED_KEY_BYTES).every((byte) => (byte & (byte >> 1) & 0x55) === 0)
  )
}

const [P, Q] = PRIMES
const P_INVERSE = invert(P, Q)

/** Takes one decryption share for each key share. Returns undefined if any of the bytes are malformed. */
export function decryptTotal(
  total: Uint8Array,
  partials: readonly Uint8Array[],
  { slots, scaleBits }: Pick<Scaling, 'slots' | 'scaleBits'>,
): number[] | undefined {
  const layout = decryptionShareLayout(slots)
  const sum = ballotLayout(slots).read(total) && layout.sum([total.subarray(0, layout.bytes), ...partials])
  if (!sum) return undefined
  const [modP, modQ] = layout.read(sum) as [Float64Array, Float64Array]
  return Array.from(modP, (residue, i) => {
    const low = BigInt(residue)
    const value = low + P * (((BigInt(modQ[i]!) - (low % Q) + Q) * P_INVERSE) % Q)
    return Number(2n * value > P * Q ? value - P * Q : value) / 2 ** scaleBits
  })
}
