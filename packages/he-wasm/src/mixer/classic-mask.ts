import type { Ciphertext, RelinKeys } from 'node-seal/allows'
import { maskMemoryOf } from '../classic/parameters.ts'
import type { ClassicArithmetic } from './classic-arithmetic.ts'
import type { Mask } from './evaluator.ts'

/** A ciphertext with the same bit in every slot, and the forms of it that ticks have needed so far. */
export class ClassicMask implements Mask {
  readonly bytes: number
  readonly #arithmetic: ClassicArithmetic
  readonly #fresh: Ciphertext
  readonly #forms = new Map<number, Ciphertext>()
  #widened: { by: ClassicMask; cipher: Ciphertext } | undefined

  constructor(fresh: Ciphertext, arithmetic: ClassicArithmetic) {
    const primes = fresh.coeffModulusSize()
    this.bytes = maskMemoryOf(fresh.polyModulusDegree(), primes)
    this.#arithmetic = arithmetic
    this.#forms.set(primes, (this.#fresh = fresh))
  }

  /** To meet a ciphertext that has so many primes. */
  at(primes: number): Ciphertext {
    if (!this.#forms.has(primes)) this.#forms.set(primes, this.#arithmetic.lower(this.#fresh.copy(), primes))
    return this.#forms.get(primes)!
  }

  /** Open if either is, with one prime fewer than a fresh mask. */
  or(other: ClassicMask, keys: RelinKeys): Ciphertext {
    if (this.#widened?.by !== other) {
      this.#widened?.cipher.delete()
      this.#widened = { by: other, cipher: this.#arithmetic.either(this.#fresh, other.#fresh, keys) }
    }
    return this.#widened.cipher
  }

  free(): void {
    for (const form of this.#forms.values()) form.delete()
    this.#forms.clear()
    this.#widened?.cipher.delete()
    this.#widened = undefined
  }
}
