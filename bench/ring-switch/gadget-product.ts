import {
  BfvContext,
  type Polynomial,
  type Ring,
  type Seal,
  SeededCiphertextLoader,
} from '@sotto/he-wasm/testing'
import type { Ciphertext, Evaluator } from 'node-seal/allows'
import type { Pair } from './pair.ts'

export interface Seeded {
  seed: Uint8Array
  c0: Polynomial
}

/**
 * Splits polynomials into digits and multiplies those by encrypted rows (a gadget product), in node-seal.
 * Applying a mask and switching a key are both this operation. It holds no secret key.
 */
export class GadgetProduct {
  readonly #bfv: BfvContext
  readonly #loader: SeededCiphertextLoader
  readonly #evaluator: Evaluator
  readonly #digits: number

  constructor(seal: Seal, ring: Ring, digits: number) {
    this.#bfv = new BfvContext(seal, ring, 2 ** (digits * ring.digitBits))
    this.#loader = new SeededCiphertextLoader(this.#bfv)
    this.#evaluator = new seal.Evaluator(this.#bfv.context)
    this.#digits = digits
  }

  /** Expands a seed to the c1 of its ciphertext. */
  expand(seed: Uint8Array): Float64Array {
    return this.#toPair(this.#loader.load(seed, (c0) => c0.bytes.fill(0))).c1
  }

  /** The caller must delete the result. */
  loadRow({ seed, c0 }: Seeded): Ciphertext {
    const row = this.#loader.load(seed, (to) => to.bytes.set(c0.bytes))
    this.#evaluator.cipherTransformToNttInplace(row)
    return row
  }

  /** There is a row for each digit of each polynomial, from the high digit down. */
  multiply(polynomials: Float64Array[], rows: Ciphertext[]): Pair {
    const { seal, context } = this.#bfv
    using plain = new seal.Plaintext()
    using term = new seal.Ciphertext()
    using parmsId = context.firstParmsId()
    const sum = new seal.Ciphertext()
    polynomials
      .flatMap((polynomial) => this.#decompose(polynomial))
      .forEach((digit, i) => {
        this.#bfv.writePlain(plain, digit)
        this.#evaluator.plainTransformToNttInplace(plain, parmsId)
        this.#evaluator.multiplyPlain(rows[i]!, plain, i === 0 ? sum : term)
        if (i > 0) this.#evaluator.addInplace(sum, term)
      })
    this.#evaluator.cipherTransformFromNttInplace(sum)
    return this.#toPair(sum)
  }

  #decompose(polynomial: Float64Array): Float64Array[] {
    const base = 2 ** this.#bfv.ring.digitBits
    const digits = Array.from({ length: this.#digits }, () => new Float64Array(polynomial.length))
    polynomial.forEach((fraction, i) => {
      let rest = Math.round(fraction * this.#bfv.plainModulus)
      for (let d = digits.length - 1; d >= 0; d--) {
        const digit = rest % base
        rest = (rest - digit) / base
        // Half the base can take either sign. The one that shrinks the next digit gives the least noise.
        const borrow = Number(digit > base / 2 || (digit === base / 2 && rest % base >= base / 2))
        digits[d]![i] = digit - borrow * base
        rest += borrow
      }
    })
    return digits
  }

  /** Deletes the ciphertext. */
  #toPair(cipher: Ciphertext): Pair {
    const [c0, c1] = this.#bfv.readCipher(cipher)
    cipher.delete()
    return { c0: fractionsOf(c0, this.#bfv.ring), c1: fractionsOf(c1, this.#bfv.ring) }
  }
}

export function fractionsOf(polynomial: Polynomial, { n, q }: Ring): Float64Array {
  const modulus = Number(q)
  return new Float64Array(n).map((_, i) => polynomial.get(i) / modulus)
}
