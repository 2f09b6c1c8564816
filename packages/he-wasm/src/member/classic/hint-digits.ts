// A speaker hint is defined modulo a prime, which no classic suite has. So each word is sent as
// small digits, whose sums never wrap. In CKKS the digits are spaced far enough apart to be rounded back.
import { HINT_WORDS } from '../../params/suite.ts'
import { type SpeakerHint, USUAL_HINT_MODULUS } from '../speaker-hint.ts'

const BASE = 128
const DIGITS = 3

export const HINT_SLOTS = HINT_WORDS * DIGITS

export function digitsOf(hint: Float64Array, unit: number): Float64Array {
  return Float64Array.from(
    { length: HINT_SLOTS },
    (_, i) => unit * (Math.floor(hint[Math.floor(i / DIGITS)]! / BASE ** (i % DIGITS)) % BASE),
  )
}

export function hintFrom(digits: Float64Array, unit: number): SpeakerHint {
  const sums = Float64Array.from({ length: HINT_WORDS }, (_, word) => {
    const own = digits.subarray(word * DIGITS, (word + 1) * DIGITS)
    return own.reduceRight((value, digit) => value * BASE + Math.round(digit / unit), 0) % USUAL_HINT_MODULUS
  })
  return { sums, modulus: USUAL_HINT_MODULUS }
}
