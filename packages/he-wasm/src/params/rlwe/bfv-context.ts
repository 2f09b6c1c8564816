import type { Ciphertext, Plaintext, SEALContext } from 'node-seal/allows'
import { type Ring, SEED_BYTES } from './parameters.ts'
import { Polynomial } from './polynomial.ts'
import { createSealContext, type Deletable, deleteAll, type Saveable, type Seal } from './seal.ts'

/** A serialised seed has a header of 16 bytes and the generator's type before it. */
const SEED_RECORD_BYTES = 17 + SEED_BYTES

/**
 * Moves coefficients into and out of SEAL, for BFV with a single prime. It holds no key. SEAL's parser only
 * ever reads headers that SEAL itself wrote, followed by coefficients that our code has put in range.
 */
export class BfvContext {
  readonly seal: Seal
  readonly ring: Ring
  readonly plainModulus: number
  readonly context: SEALContext
  readonly #owned: Deletable[] = []
  readonly #plainTemplate: Uint8Array
  readonly #cipherTemplate: Uint8Array

  constructor(seal: Seal, ring: Ring, plainModulus: number) {
    this.seal = seal
    this.ring = ring
    this.plainModulus = plainModulus

    const { level, n, q } = ring
    const name = `BFV at ${level} bits`
    this.context = this.own(
      createSealContext(seal, { name, scheme: 'bfv', level, ringSize: n, keyPrimes: [q], plainModulus }),
    )

    this.#plainTemplate = this.save(this.own(new seal.Plaintext(ring.n)))
    const pair = this.own(new seal.Ciphertext(this.context))
    pair.resize(2)
    this.#cipherTemplate = this.save(pair)
  }

  own<T extends Deletable>(object: T): T {
    this.#owned.push(object)
    return object
  }

  close(): void {
    deleteAll(this.#owned.splice(0).reverse())
  }

  save(object: Saveable): Uint8Array {
    return object.saveToArray(this.seal.ComprModeType.none)
  }

  /** Always writes n coefficients, so that no later step's timing depends on where the values end. */
  writePlain(plain: Plaintext, values: ArrayLike<number>): void {
    const t = this.plainModulus
    const coefficients = this.tail(this.#plainTemplate)
    for (let i = 0; i < values.length; i++) coefficients.set(i, (values[i]! + t) % t)
    plain.loadFromArray(this.context, this.#plainTemplate)
    coefficients.bytes.fill(0)
  }

  /** The first `count` coefficients, centred on zero. */
  readPlain(plain: Plaintext, count: number): Float64Array {
    const t = this.plainModulus
    plain.resize(this.ring.n) // Decryption trims trailing zeros.
    const coefficients = this.tail(this.save(plain))
    const values = new Float64Array(count)
    for (let i = 0; i < count; i++) {
      const value = coefficients.get(i)
      values[i] = value - t * Number(value > t / 2)
    }
    return values
  }

  /** `fill` must set every coefficient, to a value below q. */
  writeCipher(cipher: Ciphertext, fill: (c0: Polynomial, c1: Polynomial) => void): void {
    fill(...this.#pairIn(this.#cipherTemplate))
    cipher.loadFromArray(this.context, this.#cipherTemplate)
  }

  readCipher(cipher: Ciphertext): [c0: Polynomial, c1: Polynomial] {
    return this.#pairIn(this.save(cipher))
  }

  /** The parts of a serialised seeded ciphertext, in which a seed stands for c1. */
  seededParts(saved: Uint8Array): { c0: Polynomial; seed: Uint8Array } {
    return { c0: this.tail(saved.subarray(0, -SEED_RECORD_BYTES)), seed: saved.subarray(-SEED_BYTES) }
  }

  /** In SEAL's uncompressed form, an object's coefficients come last. */
  tail(saved: Uint8Array): Polynomial {
    return new Polynomial(saved.subarray(-8 * this.ring.n))
  }

  #pairIn(saved: Uint8Array): [Polynomial, Polynomial] {
    return [this.tail(saved.subarray(0, -8 * this.ring.n)), this.tail(saved)]
  }
}
