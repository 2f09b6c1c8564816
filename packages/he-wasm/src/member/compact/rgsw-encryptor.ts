import { type CompactParameters, MASK_ROWS } from '../../params/compact/parameters.ts'
import type { Seal } from '../../params/rlwe/seal.ts'
import { KeyedBfvContext } from '../rlwe/keyed-bfv-context.ts'

/**
 * Makes an RGSW encryption of a bit m from four BFV encryptions: of mB, m, mBs and ms, where s is the secret
 * key and B the gadget's base. With B² as the plain modulus, BFV scales them by exactly the gadget's q/B².
 */
export class RgswEncryptor {
  readonly #parameters: CompactParameters
  readonly #context: KeyedBfvContext
  readonly #rows: Float64Array[]

  constructor(seal: Seal, parameters: CompactParameters, key: Int8Array) {
    const base = 2 ** parameters.digitBits
    this.#parameters = parameters
    this.#context = new KeyedBfvContext(seal, parameters, base ** 2, key)
    this.#rows = [[1], key].flatMap((polynomial) =>
      [base, 1].map((weight) => Float64Array.from(polynomial, (coefficient) => coefficient * weight)),
    )
  }

  /** It does the same work for either bit, so that the pace of an upload reveals nothing. */
  encrypt(open: boolean): Uint8Array {
    const rowBytes = this.#parameters.maskRowBytes
    const mask = new Uint8Array(MASK_ROWS * rowBytes)
    const m = Number(open)
    for (const [i, row] of this.#rows.entries()) {
      const message = row.map((coefficient) => coefficient * m)
      this.#context.encryptInto(mask.subarray(i * rowBytes, (i + 1) * rowBytes), message)
    }
    return mask
  }

  close(): void {
    this.#context.close()
  }
}
