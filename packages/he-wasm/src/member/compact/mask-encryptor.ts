import type { MaskKind } from '@sotto/protocol'
import {
  type CompactParameters,
  MASK_ROWS,
  split,
  splitKeys,
  SWITCH_DIGITS,
  SWITCH_MODULUS,
} from '../../params/compact/parameters.ts'
import type { Seal } from '../../params/rlwe/seal.ts'
import { KeyedBfvContext } from '../rlwe/keyed-bfv-context.ts'

/**
 * Makes a leader's masks and evaluation keys. A mask is an RGSW encryption of a bit m with one digit: under the large
 * key, an encryption of m, and one of m times each part of the key of what it multiplies. With the digit's base as the
 * plain modulus, BFV scales them by exactly the gadget's factor.
 */
export class MaskEncryptor {
  readonly #seal: Seal
  readonly #parameters: CompactParameters
  readonly #context: KeyedBfvContext
  readonly #smallKey: Int8Array
  /** S_even and Y·S_odd, where Y^n = −1. */
  readonly #halves: Float64Array[]

  constructor(seal: Seal, parameters: CompactParameters, smallKey: Int8Array, largeKey: Int8Array) {
    const half = (at: (i: number) => number): Float64Array => Float64Array.from(smallKey, (_, i) => at(2 * i))
    this.#seal = seal
    this.#parameters = parameters
    this.#context = new KeyedBfvContext(seal, parameters.large, parameters.digitBase, largeKey)
    this.#smallKey = smallKey
    this.#halves = [half((i) => largeKey[i]!), half((i) => (i > 0 ? largeKey[i - 1]! : -largeKey.at(-1)!))]
  }

  /** It does the same work for either bit, so that the pace of an upload reveals nothing. */
  createMask(kind: MaskKind, open: boolean): Uint8Array {
    const mask = new Uint8Array(MASK_ROWS[kind] * this.#parameters.maskRowBytes)
    const polynomials = [[1], ...(kind === 'live' ? [this.#smallKey] : this.#halves)]
    const m = Number(open)
    for (const [i, row] of split(mask, polynomials.length).entries()) {
      const inY = new Float64Array(2 * polynomials[i]!.length)
      for (let k = 0; k < inY.length; k += 2) inY[k] = m * polynomials[i]![k / 2]!
      this.#context.encryptInto(row, inY, 2)
    }
    return mask
  }

  /** The switch's rows encrypt the large key under the small, times each power of 4. */
  createKeys(): Uint8Array {
    const { small, maskRowBytes, switchRowBytes } = this.#parameters
    const keys = new Uint8Array(MASK_ROWS.live * maskRowBytes + 2 * SWITCH_DIGITS * switchRowBytes)
    const { one, rows } = splitKeys(this.#parameters, keys)
    one.set(this.createMask('live', true))
    const context = new KeyedBfvContext(this.#seal, small, SWITCH_MODULUS, this.#smallKey)
    for (const [i, row] of rows.entries())
      context.encryptInto(
        row,
        this.#halves[i % 2]!.map((coefficient) => coefficient * 4 ** (i >> 1)),
      )
    context.close()
    return keys
  }

  close(): void {
    this.#context.close()
  }
}
