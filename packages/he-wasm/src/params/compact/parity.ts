// An error-correcting code. It adds a parity coefficient to each two words, and recovers the words exactly even
// if all three are off by 40. It is linear mod t, so the sum of coded frames is the coded sum.

/** Its cube is below every t. */
const RADIX = 81

/** The error that a coefficient may have before decryption rounds it. */
export const TOLERANCE = RADIX / 2

export const centred = (x: number, modulus: number): number => x - modulus * Math.round(x / modulus)

const parityOf = (a: number, b: number, t: number): number => centred(RADIX * a + RADIX ** 2 * b, t)

/** Words that are lacking at the end count as zeros. */
export function addParity(words: Float64Array, length: number, t: number): Float64Array {
  const coded = new Float64Array(length)
  for (let i = 0, at = 0; i < words.length; i += 2, at += 3) {
    coded[at] = words[i]!
    coded[at + 1] = words[i + 1] ?? 0
    coded[at + 2] = parityOf(coded[at]!, coded[at + 1]!, t)
  }
  return coded
}

export function correctErrors(coded: Float64Array, t: number): Float64Array {
  const words = new Float64Array((2 * coded.length) / 3)
  for (let i = 0, at = 0; at < coded.length; i += 2, at += 3) {
    const a = coded[at]!
    const b = coded[at + 1]!
    // The words cancel, which leaves the three errors as the signed digits of one number.
    const errors = Math.round(centred(parityOf(a, b, t) - coded[at + 2]!, t) / RADIX)
    const errorOfB = Math.round(errors / RADIX)
    words[i] = centred(a - (errors - RADIX * errorOfB), t)
    words[i + 1] = centred(b - errorOfB, t)
  }
  return words
}
