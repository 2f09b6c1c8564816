// A ciphertext (c0, c1) at full precision. The mixer's evaluators only give out rounded ones.
import { BitReader, BitWriter } from '@sotto/he-wasm/testing'

/** Each coefficient is a fraction of q, mod 1, so a change of modulus is only a rounding. */
export interface Pair {
  c0: Float64Array
  c1: Float64Array
}

/** How many top bits of each coefficient are kept. */
export interface Bits {
  c0: number
  c1: number
}

const wrap = (x: number): number => x - Math.floor(x)

export const zeros = (n: number): Pair => ({ c0: new Float64Array(n), c1: new Float64Array(n) })

export function plus(x: Pair, y: Pair, sign: 1 | -1 = 1): Pair {
  return {
    c0: x.c0.map((value, i) => wrap(value + sign * y.c0[i]!)),
    c1: x.c1.map((value, i) => wrap(value + sign * y.c1[i]!)),
  }
}

export const bytesOf = (used: number, n: number, bits: Bits): number =>
  Math.ceil((used * bits.c0 + n * bits.c1) / 8)

/** The first `used` coefficients of c0, and all of c1. */
export function pack({ c0, c1 }: Pair, used: number, bits: Bits): Uint8Array {
  const bytes = new Uint8Array(bytesOf(used, c1.length, bits))
  const writer = new BitWriter(bytes)
  for (const value of c0.subarray(0, used)) writer.write(Math.round(value * 2 ** bits.c0), bits.c0)
  for (const value of c1) writer.write(Math.round(value * 2 ** bits.c1), bits.c1)
  return bytes
}

export function unpack(bytes: Uint8Array, used: number, n: number, bits: Bits): Pair {
  const reader = new BitReader(bytes)
  const read = (count: number, width: number): Float64Array =>
    new Float64Array(count).map(() => reader.read(width) / 2 ** width)
  return { c0: read(used, bits.c0), c1: read(n, bits.c1) }
}
