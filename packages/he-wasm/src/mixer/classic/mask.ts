import type { Ciphertext, RelinKeys } from 'node-seal/allows'
import { maskMemoryOf } from '../../params/classic/parameters.ts'
import { deleteAll } from '../../params/rlwe/seal.ts'
import type { Mask } from '../evaluator.ts'
import type { ClassicArithmetic } from './arithmetic.ts'

type Gate = 'both' | 'either'

/** A ciphertext with the same bit in every slot. It caches the levels and combinations that ticks need. */
export class ClassicMask implements Mask {
  readonly bytes: number
  readonly #arithmetic: ClassicArithmetic
  readonly #fresh: Ciphertext
  readonly #byPrimes = new Map<number, Ciphertext>()
  #combined: { gate: Gate; other: ClassicMask; cipher: Ciphertext } | undefined

  constructor(fresh: Ciphertext, arithmetic: ClassicArithmetic) {
    const primes = fresh.coeffModulusSize()
    this.bytes = maskMemoryOf(fresh.polyModulusDegree(), primes)
    this.#arithmetic = arithmetic
    this.#byPrimes.set(primes, (this.#fresh = fresh))
  }

  withPrimes(primes: number): Ciphertext {
    if (!this.#byPrimes.has(primes))
      this.#byPrimes.set(primes, this.#arithmetic.modSwitchTo(this.#fresh.copy(), primes))
    return this.#byPrimes.get(primes)!
  }

  /** The AND (`both`) or OR (`either`) of two masks, with one prime fewer. Cached until `other` changes. */
  combine(gate: Gate, other: ClassicMask, keys: RelinKeys): Ciphertext {
    if (this.#combined?.other !== other || this.#combined.gate !== gate) {
      this.#combined?.cipher.delete()
      this.#combined = { gate, other, cipher: this.#arithmetic[gate](this.#fresh, other.#fresh, keys) }
    }
    return this.#combined.cipher
  }

  free(): void {
    deleteAll(this.#byPrimes.values())
    this.#byPrimes.clear()
    this.#combined?.cipher.delete()
    this.#combined = undefined
  }
}
