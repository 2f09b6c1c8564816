// The side of threshold CKKS that needs no key: formats, sums, and decoding a decrypted total.
import { invert } from '@noble/curves/abstract/modular.js'
import { shake256 } from '@noble/hashes/sha3.js'
import { transcript } from '@sotto/protocol'
import { PRIMES, type Scaling } from './parameters.ts'
import type { ResidueVectors } from './rns-polynomial-codec.ts'

export { type Scaling, scalingFor, totalNoiseOf } from './parameters.ts'
export * from './rns-polynomial-codec.ts'

const [P, Q] = PRIMES
const P_INVERSE = invert(P, Q)

/** Takes the sum of a total's c0 and every trustee's decryption share. */
export function decryptSlots(
  [modP, modQ]: ResidueVectors,
  { scaleBits }: Pick<Scaling, 'scaleBits'>,
): number[] {
  return Array.from(modP!, (residue, i) => {
    const low = BigInt(residue)
    const value = low + P * (((BigInt(modQ![i]!) - (low % Q) + Q) * P_INVERSE) % Q)
    return Number(2n * value > P * Q ? value - P * Q : value) / 2 ** scaleBits
  })
}

/** Expands a seed into `length` values that are uniform modulo each prime, by rejection. */
export function expandSeed(
  label: string,
  seed: Uint8Array,
  length: number,
  primes: readonly bigint[] = PRIMES,
): ResidueVectors {
  return primes.map((prime, p) => {
    const stream = shake256.create().update(transcript(label, seed, p))
    const [bound, bits] = [Number(prime), prime.toString(2).length]
    const [run, width] = [new Float64Array(length), Math.ceil(bits / 8)]
    for (let filled = 0; filled < length;) {
      const bytes = stream.xof(width * (length - filled))
      for (let at = 0; at < bytes.length; at += width) {
        let value = bytes[at]! >> (8 * width - bits)
        for (let i = 1; i < width; i++) value = 256 * value + bytes[at + i]!
        if (value < bound) run[filled++] = value
      }
    }
    return run
  })
}
