import type { Ciphertext, Evaluator, Plaintext, RelinKeys } from 'node-seal/allows'
import { type ClassicContext, scoped } from '../classic/context.ts'
import { BRP_MASK_SHRINK, LAST_PRODUCT } from '../classic/parameters.ts'

/** The steps of the classic circuit, with what differs between BFV and CKKS. Each changes its first argument. */
export class ClassicArithmetic {
  readonly context: ClassicContext
  readonly #evaluator: Evaluator
  readonly #rescales: boolean
  /** The constants that lift a CKKS ciphertext to the downlink's scale, by their value. There are at most three. */
  readonly #lifts = new Map<number, Plaintext>()

  constructor(context: ClassicContext) {
    this.context = context
    this.#evaluator = context.evaluator
    this.#rescales = context.ring.scheme === 'ckks'
  }

  /** Every later step is cheaper with fewer primes, so each is dropped as soon as the noise allows. */
  lower(cipher: Ciphertext, primes: number): Ciphertext {
    if (cipher.coeffModulusSize() > primes)
      this.#evaluator.cipherModSwitchToInplace(cipher, this.context.level(primes))
    return cipher
  }

  /** Adds a·b to a sum, or starts one. Products stay in three parts, so that a sum is relinearised only once. */
  addProduct(sum: Ciphertext | undefined, a: Ciphertext, b: Ciphertext): Ciphertext {
    const product = new this.context.seal.Ciphertext()
    this.#evaluator.multiply(a, b, product)
    if (!sum) return product
    this.#evaluator.addInplace(sum, product)
    product.delete()
    return sum
  }

  /** Makes a product a pair again, with one prime fewer. */
  settle(product: Ciphertext, keys: RelinKeys): Ciphertext {
    const primes = product.coeffModulusSize() - 1
    // BFV has the noise to spare for dropping the prime first, unless that leaves only one.
    if (!this.#rescales) this.lower(product, Math.max(primes, LAST_PRODUCT))
    this.#evaluator.relinearizeInplace(product, keys)
    if (this.#rescales) this.#evaluator.rescaleToNextInplace(product)
    return this.lower(product, primes)
  }

  /** Makes a room's sum ready for the listeners' masks. CKKS has no prime to give up here, and keeps the scale. */
  closeRoom(sum: Ciphertext, keys: RelinKeys): void {
    this.#evaluator.relinearizeInplace(this.lower(sum, LAST_PRODUCT), keys)
  }

  /** A new mask for a + b − a·b, from two fresh ones. It has one prime fewer. */
  either(a: Ciphertext, b: Ciphertext, keys: RelinKeys): Ciphertext {
    const evaluator = this.#evaluator
    const both = this.addProduct(undefined, a, b)
    // Rescaling would leave the product at a smaller scale than a mask's.
    if (this.#rescales) for (let gain = 1; gain < BRP_MASK_SHRINK; gain *= 2) evaluator.addInplace(both, both)
    this.settle(both, keys).setScale(a.scale())
    const either = a.copy()
    evaluator.addInplace(either, b)
    evaluator.subInplace(this.lower(either, both.coeffModulusSize()), both)
    both.delete()
    return either
  }

  /** One prime, and in CKKS the one scale that listeners expect, whichever masks it has passed. */
  toDownlink(cipher: Ciphertext): Ciphertext {
    this.lower(cipher, 1)
    if (!this.#rescales) return cipher
    const { down } = this.context.ring.scales
    const gain = Math.round(down / cipher.scale())
    if (gain > 1) this.#evaluator.multiplyPlainInplace(cipher, this.#lift(gain))
    cipher.setScale(down)
    return cipher
  }

  close(): void {
    for (const lift of this.#lifts.values()) lift.delete()
    this.#lifts.clear()
  }

  #lift(gain: number): Plaintext {
    const known = this.#lifts.get(gain)
    if (known) return known
    const { seal, context, ring } = this.context
    const lift = new seal.Plaintext()
    scoped((temporary) =>
      temporary(new seal.CKKSEncoder(context)).encode(new Float64Array(ring.slots).fill(1), gain, lift),
    )
    this.#evaluator.plainModSwitchToInplace(lift, this.context.level(1))
    this.#lifts.set(gain, lift)
    return lift
  }
}
