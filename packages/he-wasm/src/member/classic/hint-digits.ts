// A speaker hint is defined modulo the compact suite's t, which no classic suite has. So each word is sent as
// small digits, whose sums never wrap. In CKKS the digits are spaced far enough apart to be rounded back.
import { PLAIN_MODULUS } from '../../params/compact/parameters.ts'
import { HINT_WORDS } from '../../params/suite.ts'

const BASE = 128
const DIGITS = 3

export const HINT_SLOTS = HINT_WORDS * DIGITS

export function digitsOf(hint: Float64Array, unit: number): Float64Array {
  return Float64Array.from(
    { length: HINT_SLOTS },
    (_, i) => unit * (Math.floor(hint[Math.floor(i / DIGITS)]! / BASE ** (i % DIGITS)) % BASE),
  )
}

export function hintFrom(digits: Float64Array, unit: number): Float64Array {
  return Float64Array.from({ length: HINT_WORDS }, (_, word) => {
    const own = digits.subarray(word * DIGITS, (word + 1) * DIGITS)
    return own.reduceRight((value, digit) => value * BASE + Math.round(digit / unit), 0) % PLAIN_MODULUS
  })
}
