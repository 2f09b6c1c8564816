import type { Ciphertext, RelinKeys } from 'node-seal/allows'
import { maskMemoryOf } from '../../params/classic/parameters.ts'
import type { ClassicArithmetic } from './arithmetic.ts'
import type { Mask } from '../evaluator.ts'

type Join = 'both' | 'either'

/** A ciphertext with the same bit in every slot, and the forms of it that ticks have needed so far. */
export class ClassicMask implements Mask {
  readonly bytes: number
  readonly #arithmetic: ClassicArithmetic
  readonly #fresh: Ciphertext
  readonly #forms = new Map<number, Ciphertext>()
  #joined: { how: Join; other: ClassicMask; cipher: Ciphertext } | undefined

  constructor(fresh: Ciphertext, arithmetic: ClassicArithmetic) {
    const primes = fresh.coeffModulusSize()
    this.bytes = maskMemoryOf(fresh.polyModulusDegree(), primes)
    this.#arithmetic = arithmetic
    this.#forms.set(primes, (this.#fresh = fresh))
  }

  /** To meet a ciphertext that has so many primes. */
  withPrimes(primes: number): Ciphertext {
    if (!this.#forms.has(primes))
      this.#forms.set(primes, this.#arithmetic.modSwitchTo(this.#fresh.copy(), primes))
    return this.#forms.get(primes)!
  }

  /** Open if `both` or `either` is, with one prime fewer than a fresh mask. It is kept until the other mask changes. */
  combine(how: Join, other: ClassicMask, keys: RelinKeys): Ciphertext {
    if (this.#joined?.other !== other || this.#joined.how !== how) {
      this.#joined?.cipher.delete()
      this.#joined = { how, other, cipher: this.#arithmetic[how](this.#fresh, other.#fresh, keys) }
    }
    return this.#joined.cipher
  }

  free(): void {
    for (const form of this.#forms.values()) form.delete()
    this.#forms.clear()
    this.#joined?.cipher.delete()
    this.#joined = undefined
  }
}
