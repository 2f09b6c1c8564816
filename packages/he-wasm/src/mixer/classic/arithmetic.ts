import type { Ciphertext, Evaluator, Plaintext, RelinKeys } from 'node-seal/allows'
import type { ClassicContext } from '../../params/classic/context.ts'
import { BRP_MASK_SHRINK, MIN_PRIMES_TO_MULTIPLY } from '../../params/classic/parameters.ts'
import { deleteAll, withTemporaries } from '../../params/rlwe/seal.ts'

/** The classic circuit's operations, for both BFV and CKKS. Most modify their first argument in place. */
export class ClassicArithmetic {
  readonly context: ClassicContext
  readonly #evaluator: Evaluator
  readonly #rescales: boolean
  readonly #scratch: Ciphertext
  /** The constants for `matchScale`, by number of primes: one for an unmasked frame, and one after a mute. */
  readonly #lifts: (Plaintext | undefined)[] = []

  constructor(context: ClassicContext) {
    this.context = context
    this.#evaluator = context.evaluator
    this.#rescales = context.ring.scheme === 'ckks'
    this.#scratch = new context.seal.Ciphertext()
  }

  /** Every operation is cheaper with fewer primes, so each is dropped as soon as the noise allows. */
  modSwitchTo(cipher: Ciphertext, primes: number): Ciphertext {
    if (cipher.coeffModulusSize() > primes)
      this.#evaluator.cipherModSwitchToInplace(cipher, this.context.parmsId(primes))
    return cipher
  }

  /** Adds a·b to a sum, or starts one. Relinearisation is lazy: it is done once, on the whole sum. */
  multiplyAccumulate(sum: Ciphertext | undefined, a: Ciphertext, b: Ciphertext): Ciphertext {
    const product = sum ? this.#scratch : new this.context.seal.Ciphertext()
    this.#evaluator.multiply(a, b, product)
    if (sum) this.#evaluator.addInplace(sum, product)
    return sum ?? product
  }

  /** Brings a product back to two polynomials. CKKS then rescales, and BFV switches the modulus. */
  relinearizeAndDropPrime(product: Ciphertext, keys: RelinKeys): Ciphertext {
    const primes = product.coeffModulusSize() - 1
    // BFV has enough noise budget to drop the prime first, which is cheaper, unless that leaves only one.
    if (!this.#rescales) this.modSwitchTo(product, Math.max(primes, MIN_PRIMES_TO_MULTIPLY))
    this.#evaluator.relinearizeInplace(product, keys)
    if (this.#rescales) this.#evaluator.rescaleToNextInplace(product)
    return this.modSwitchTo(product, primes)
  }

  /** Prepares a room's sum for the listeners' masks. CKKS has no prime to spare for rescaling here. */
  relinearizeRoom(sum: Ciphertext, keys: RelinKeys): void {
    this.#evaluator.relinearizeInplace(this.modSwitchTo(sum, MIN_PRIMES_TO_MULTIPLY), keys)
  }

  /** A new ciphertext for a·b, from two fresh ones. It has one prime fewer, and the scale of `a`. */
  both(a: Ciphertext, b: Ciphertext, keys: RelinKeys): Ciphertext {
    const both = this.multiplyAccumulate(undefined, a, b)
    if (this.#rescales)
      for (let gain = 1; gain < BRP_MASK_SHRINK; gain *= 2) this.#evaluator.addInplace(both, both)
    this.relinearizeAndDropPrime(both, keys).setScale(a.scale())
    return both
  }

  /** The same for a + b − a·b, which is the OR of two masks. */
  either(a: Ciphertext, b: Ciphertext, keys: RelinKeys): Ciphertext {
    const both = this.both(a, b, keys)
    const either = a.copy()
    this.#evaluator.addInplace(either, b)
    this.#evaluator.subInplace(this.modSwitchTo(either, both.coeffModulusSize()), both)
    both.delete()
    return either
  }

  /** Raises a CKKS ciphertext's scale, so that listeners decode at one scale whichever masks a frame has passed. */
  matchScale(cipher: Ciphertext): Ciphertext {
    if (!this.#rescales) return cipher
    const { scales, primes } = this.context.ring
    const count = cipher.coeffModulusSize()
    const scale = scales.down * (count > 1 ? Number(primes[1]) : 1)
    const gain = Math.round(scale / cipher.scale())
    if (gain > 1)
      this.#evaluator.multiplyPlainInplace(cipher, (this.#lifts[count] ??= this.#constant(gain, count)))
    cipher.setScale(scale)
    return cipher
  }

  close(): void {
    deleteAll([this.#scratch, ...this.#lifts.splice(0)])
  }

  #constant(value: number, primes: number): Plaintext {
    const { seal, context, ring } = this.context
    const plain = new seal.Plaintext()
    withTemporaries((temporary) =>
      temporary(new seal.CKKSEncoder(context)).encode(new Float64Array(ring.slots).fill(1), value, plain),
    )
    this.#evaluator.plainModSwitchToInplace(plain, this.context.parmsId(primes))
    return plain
  }
}
