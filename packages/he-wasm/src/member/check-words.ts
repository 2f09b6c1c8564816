import { shake256 } from '@noble/hashes/sha3.js'
import { transcript, viewOf } from '@sotto/protocol'
import { CHECK_WORDS } from '../params/suite.ts'

/** A linearly homomorphic MAC: secret linear forms of a frame. Sums of valid frames stay valid. */
export class CheckWords {
  readonly #forms: Float64Array[]
  readonly #modulus: number
  readonly #tolerance: number

  constructor(forms: Float64Array[], modulus: number, tolerance: number) {
    this.#forms = forms
    this.#modulus = modulus
    this.#tolerance = tolerance
  }

  append(values: Float64Array): void {
    this.#forms.forEach((form, i) => (values[form.length + i] = dot(form, values) % this.#modulus))
  }

  verify(values: Float64Array): boolean {
    return this.#forms.every(
      (form, i) =>
        Math.abs((dot(form, values) - values[form.length + i]!) % this.#modulus) <= this.#tolerance,
    )
  }
}

/** For BFV. Anything made without the seed passes with probability 1/t³, which is about 2^−60. */
export function exactCheckWords(seed: Uint8Array, used: number, t: number): CheckWords {
  const covered = used - CHECK_WORDS
  const stream = viewOf(shake256(transcript('check words', seed), { dkLen: 8 * CHECK_WORDS * covered }))
  const forms = Array.from({ length: CHECK_WORDS }, (_, form) =>
    Float64Array.from({ length: covered }, (_, i) =>
      Number(stream.getBigUint64(8 * (form * covered + i), true) % BigInt(t)),
    ),
  )
  return new CheckWords(forms, t, 0)
}

/** For CKKS: real forms of unit length. They catch garbage, but not a change within the tolerance. */
export function approximateCheckWords(seed: Uint8Array, used: number, tolerance: number): CheckWords {
  const covered = used - CHECK_WORDS
  const stream = shake256(transcript('near check words', seed), { dkLen: CHECK_WORDS * covered })
  const forms = Array.from({ length: CHECK_WORDS }, (_, form) => {
    const weights = Float64Array.from({ length: covered }, (_, i) => stream[form * covered + i]! - 127.5)
    const length = Math.sqrt(dot(weights, weights))
    return weights.map((weight) => weight / length)
  })
  return new CheckWords(forms, Infinity, tolerance)
}

/** For BFV this is exact in doubles: it has fewer than 2^13 terms, each below 2^40. */
function dot(form: Float64Array, values: Float64Array): number {
  let sum = 0
  for (let i = 0; i < form.length; i++) sum += form[i]! * values[i]!
  return sum
}
