// An error-correcting code. It adds a parity coefficient to each two words, and recovers the words exactly even
// if all three are off by 50. It is linear mod t, so the sum of coded frames is the coded sum.
import { PLAIN_MODULUS as t } from '@sotto/he-wasm/testing'

/** The largest number whose cube is below t. */
const RADIX = 101

/** How a frame's words become a plaintext's coefficients, and back. */
export interface Code {
  /** The error in a coefficient that decoding removes. */
  readonly tolerance: number
  encode(words: Float64Array): Float64Array
  decode(coefficients: Float64Array): Float64Array
}

export const centred = (x: number, modulus: number): number => x - modulus * Math.round(x / modulus)

export const UNCODED: Code = { tolerance: 0.5, encode: (words) => words, decode: (words) => words }

const parityOf = (a: number, b: number): number => centred(RADIX * a + RADIX ** 2 * b, t)

export const PARITY: Code = {
  tolerance: RADIX / 2,
  encode(words) {
    const coded = new Float64Array((3 * words.length) / 2)
    for (let i = 0; i < words.length; i += 2) {
      const [a, b] = [words[i]!, words[i + 1]!]
      coded.set([a, b, parityOf(a, b)], (3 * i) / 2)
    }
    return coded
  },
  decode(coded) {
    const words = new Float64Array((2 * coded.length) / 3)
    for (let i = 0; i < coded.length; i += 3) {
      const [a, b, parity] = [coded[i]!, coded[i + 1]!, coded[i + 2]!]
      // The words cancel, which leaves the three errors as the signed digits of one number.
      const errors = Math.round(centred(parityOf(a, b) - parity, t) / RADIX)
      const errorOfB = Math.round(errors / RADIX)
      words.set([centred(a - (errors - RADIX * errorOfB), t), centred(b - errorOfB, t)], (2 * i) / 3)
    }
    return words
  },
}
