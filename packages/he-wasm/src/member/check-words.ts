import { shake256 } from '@noble/hashes/sha3.js'
import { transcript, viewOf } from '@sotto/protocol'
import { PLAIN_MODULUS } from '../params/compact/parameters.ts'
import { CHECK_WORDS } from '../params/suite.ts'

/**
 * A linearly homomorphic MAC: three secret linear forms mod t over a plaintext's other coefficients. Sums of
 * valid frames stay valid. Anything made without the seed passes with probability 1/t³, about 2^−60.
 */
export class CheckWords {
  readonly #forms: Float64Array[]
  readonly #covered: number
  readonly #t: number

  constructor(seed: Uint8Array, used: number, t: number = PLAIN_MODULUS) {
    this.#t = t
    const covered = (this.#covered = used - CHECK_WORDS)
    const stream = viewOf(shake256(transcript('check words', seed), { dkLen: 8 * CHECK_WORDS * covered }))
    this.#forms = Array.from({ length: CHECK_WORDS }, (_, form) =>
      Float64Array.from({ length: covered }, (_, i) =>
        Number(stream.getBigUint64(8 * (form * covered + i), true) % BigInt(t)),
      ),
    )
  }

  append(values: Float64Array): void {
    this.#forms.forEach((form, i) => (values[this.#covered + i] = dot(form, values) % this.#t))
  }

  verify(values: Float64Array): boolean {
    return this.#forms.every((form, i) => (dot(form, values) - values[this.#covered + i]!) % this.#t === 0)
  }
}

/** Exact in doubles: fewer than 2^13 terms, each below 2^40. */
export function dot(form: Float64Array, values: Float64Array): number {
  let sum = 0
  for (let i = 0; i < form.length; i++) sum += form[i]! * values[i]!
  return sum
}
