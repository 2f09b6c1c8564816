import { shake256 } from '@noble/hashes/sha3.js'
import { transcript } from '@sotto/protocol'
import { CKKS_MAX_ERROR } from '../../params/classic/noise.ts'
import { CHECK_WORDS } from '../../params/suite.ts'
import { dot } from '../check-words.ts'

/** In steps of a 16-bit sample. The worst slot's error is several times the mean. */
const TOLERANCE = 32 * CKKS_MAX_ERROR

/**
 * Check words for CKKS: secret real linear forms of unit length, which must hold only within a tolerance.
 * They detect garbage and a wrong key. A change no larger than about the tolerance passes.
 */
export class ApproximateCheckWords {
  readonly #forms: Float64Array[]
  readonly #covered: number

  constructor(seed: Uint8Array, used: number) {
    const covered = (this.#covered = used - CHECK_WORDS)
    const stream = shake256(transcript('near check words', seed), { dkLen: CHECK_WORDS * covered })
    this.#forms = Array.from({ length: CHECK_WORDS }, (_, form) => {
      const weights = Float64Array.from(
        stream.subarray(form * covered, (form + 1) * covered),
        (byte) => byte - 127.5,
      )
      const length = Math.sqrt(dot(weights, weights))
      return weights.map((weight) => weight / length)
    })
  }

  append(values: Float64Array): void {
    this.#forms.forEach((form, i) => (values[this.#covered + i] = dot(form, values)))
  }

  verify(values: Float64Array): boolean {
    return this.#forms.every(
      (form, i) => Math.abs(dot(form, values) - values[this.#covered + i]!) <= TOLERANCE,
    )
  }
}
