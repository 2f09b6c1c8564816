import type { Ciphertext, Evaluator, Plaintext } from 'node-seal/allows'
import { BfvContext } from '../../params/rlwe/bfv-context.ts'
import { type Ring, SEED_BYTES } from '../../params/rlwe/parameters.ts'
import type { Polynomial } from '../../params/rlwe/polynomial.ts'
import { type Deletable, deleteAll, type Seal } from '../../params/rlwe/seal.ts'
import { SeededCiphertextLoader } from './seeded-ciphertext-loader.ts'

/** A polynomial of the small ring's size, each coefficient a 32-bit fraction of q. */
export type Torus = Int32Array

export const toTorus = (polynomial: Polynomial, { n, q }: Ring): Torus =>
  Int32Array.from({ length: n }, (_, i) => Number(((polynomial.exact(i) << 32n) + q / 2n) / q))

/** Multiplies encrypted rows by digits, in node-seal. With a `step` of 2, the digits are polynomials in Y = X². */
export class GadgetProduct {
  readonly loader: SeededCiphertextLoader
  readonly bfv: BfvContext
  readonly #evaluator: Evaluator
  readonly #step: number
  readonly #temporaries: Deletable[] = []

  constructor(seal: Seal, ring: Ring, plainModulus: number, step: number) {
    this.bfv = new BfvContext(seal, ring, plainModulus)
    this.loader = new SeededCiphertextLoader(this.bfv)
    this.#evaluator = this.bfv.own(new seal.Evaluator(this.bfv.context))
    this.#step = step
  }

  /** In NTT form. The caller deletes it. */
  loadRow(wire: Uint8Array): Ciphertext {
    const row = this.loader.load(wire.subarray(0, SEED_BYTES), (c0) =>
      c0.unpack(this.bfv.ring.qBits, wire.subarray(SEED_BYTES), this.#step),
    )
    this.#evaluator.cipherTransformToNttInplace(row)
    return row
  }

  digit(values: Int32Array): Plaintext {
    const spread = new Float64Array(this.bfv.ring.n)
    values.forEach((value, i) => (spread[i * this.#step] = value))
    const plain = this.#temporary(new this.bfv.seal.Plaintext())
    this.bfv.writePlain(plain, spread)
    this.#evaluator.plainTransformToNttInplace(plain, this.#temporary(this.bfv.context.firstParmsId()))
    return plain
  }

  accumulate(
    sum: Ciphertext | undefined,
    rows: readonly Ciphertext[],
    digits: readonly Plaintext[],
  ): Ciphertext {
    const terms = rows.map((row, i) => {
      const term = this.#temporary(new this.bfv.seal.Ciphertext())
      this.#evaluator.multiplyPlain(row, digits[i]!, term)
      return term
    })
    const total = sum ?? terms.pop()!
    for (const term of terms) this.#evaluator.addInplace(total, term)
    return total
  }

  /** The parts of a sum: c0 and c1, or in the large ring c0_even, c1_even and c1_odd. */
  finish(sum: Ciphertext): Torus[] {
    this.#evaluator.cipherTransformFromNttInplace(sum)
    const [c0, c1] = this.bfv.readCipher(sum).map((part) => toTorus(part, this.bfv.ring)) as [Torus, Torus]
    const from = (part: Torus, first: number): Torus => part.filter((_, i) => i % this.#step === first)
    return [from(c0, 0), ...Array.from({ length: this.#step }, (_, first) => from(c1, first))]
  }

  /** Deletes every digit and sum. */
  clear(): void {
    deleteAll(this.#temporaries.splice(0))
  }

  close(): void {
    this.clear()
    this.bfv.close()
  }

  #temporary<T extends Deletable>(object: T): T {
    this.#temporaries.push(object)
    return object
  }
}
