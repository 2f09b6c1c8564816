import { viewOf } from '@sotto/protocol'
import type { Ciphertext, Evaluator, GaloisKeys, ParmsIdType, RelinKeys, SEALContext } from 'node-seal/allows'
import type { RnsParameters } from './parameters.ts'
import { byteLengthOf, switchingKeyLayout } from './rns-layout.ts'
import { createSealContext, type Saveable, type Seal, withTemporaries } from './seal.ts'

/** Byte offsets in SEAL's uncompressed serialisation of a ciphertext. */
const SAVED = { length: 8, isNtt: 48, scale: 73, cipherHeader: 113 }
/** A serialised key set is a count of indexes, and then for each a count and that many ciphertexts. */
const SAVED_KEYS = { indexes: 48, countBytes: 8 }

type KeySet = RelinKeys | GaloisKeys
/** A set of relinearisation keys has a single switching key. */
export const RELIN_INDEXES = [0]

interface CiphertextForm {
  primes: number
  /** BFV ignores it. */
  scale: number
  /** Unless given, the scheme's own: CKKS keeps ciphertexts in NTT form, and BFV does not. */
  ntt?: boolean
}

/**
 * Moves ciphertexts and keys into and out of SEAL, for BFV or CKKS with a chain of primes. It holds no secret
 * key. SEAL's parser only ever reads headers that we made, followed by coefficients that the caller has
 * checked with `matchesLayout`. The caller must delete every object that it gets.
 */
export class RnsContext<Ring extends RnsParameters = RnsParameters> {
  readonly seal: Seal
  readonly ring: Ring
  readonly context: SEALContext
  readonly evaluator: Evaluator
  readonly #parmsIds = new Map<number, ParmsIdType>()
  readonly #templates = new Map<number, Uint8Array>()

  constructor(seal: Seal, ring: Ring) {
    this.seal = seal
    this.ring = ring
    this.context = createSealContext(seal, ring)
    withTemporaries((temporary) => {
      let level = temporary(this.context.keyContextData())
      for (let count = ring.keyPrimes.length; count > 0; count--) {
        this.#parmsIds.set(count, level.parmsId())
        if (count > 1) level = temporary(level.nextContextData())
      }
    })
    this.evaluator = new seal.Evaluator(this.context)
  }

  /** SEAL's id for the level that has this many primes. The caller must not delete it. */
  parmsId(primes: number): ParmsIdType {
    return this.#parmsIds.get(primes)!
  }

  save(object: Saveable): Uint8Array {
    return object.saveToArray(this.seal.ComprModeType.none)
  }

  load(coefficients: Uint8Array, form: CiphertextForm): Ciphertext {
    const template = this.#template(form)
    template.set(coefficients, SAVED.cipherHeader)
    const cipher = new this.seal.Ciphertext()
    cipher.loadFromArray(this.context, template)
    return cipher
  }

  coefficientsOf(cipher: Ciphertext): Uint8Array {
    return this.save(cipher).subarray(SAVED.cipherHeader)
  }

  /** SEAL transforms only whole ciphertexts, so the polynomials are passed to it two at a time. */
  transformNtt(polynomials: readonly Uint8Array[], way: 'to' | 'from'): Uint8Array[] {
    const primes = this.ring.primes.length
    const bytes = 8 * primes * this.ring.ringSize
    const done: Uint8Array[] = []
    for (let i = 0; i < polynomials.length; i += 2) {
      const pair = new Uint8Array(2 * bytes)
      polynomials.slice(i, i + 2).forEach((polynomial, half) => pair.set(polynomial, half * bytes))
      const cipher = this.load(pair, { primes, scale: 1, ntt: way === 'from' })
      if (way === 'to') this.evaluator.cipherTransformToNttInplace(cipher)
      else this.evaluator.cipherTransformFromNttInplace(cipher)
      const both = this.coefficientsOf(cipher)
      done.push(both.subarray(0, bytes), both.subarray(bytes))
      cipher.delete()
    }
    return done.slice(0, polynomials.length)
  }

  /** Fills `keys` with one switching key for each of SEAL's `indexes`, in that order. */
  loadKeySet<Keys extends KeySet>(keys: Keys, coefficients: Uint8Array, indexes: number[]): Keys {
    const pair = this.#template({ primes: this.ring.keyPrimes.length, scale: 1, ntt: true })
    const pairs = this.#pairsInKeys(indexes)
    const saved = new Uint8Array(Math.max(...pairs.map(({ start }) => start)) + pair.length)
    saved.set(pair.subarray(0, SAVED_KEYS.indexes))
    viewOf(saved).setUint32(SAVED.length, saved.length, true)
    viewOf(saved).setUint32(SAVED_KEYS.indexes, Math.max(...indexes) + 1, true)
    for (const { count, start, onWire, bytes } of pairs) {
      viewOf(saved).setUint32(count, this.ring.primes.length, true)
      saved.set(pair.subarray(0, SAVED.cipherHeader), start)
      saved.set(coefficients.subarray(onWire, onWire + bytes), start + SAVED.cipherHeader)
    }
    keys.loadFromArray(this.context, saved)
    return keys
  }

  coefficientsOfKeySet(keys: KeySet, indexes: number[]): Uint8Array {
    const saved = this.save(keys)
    const coefficients = new Uint8Array(indexes.length * byteLengthOf(switchingKeyLayout(this.ring)))
    for (const { start, onWire, bytes } of this.#pairsInKeys(indexes))
      coefficients.set(saved.subarray(start + SAVED.cipherHeader).subarray(0, bytes), onWire)
    return coefficients
  }

  /** The offsets of each ciphertext of a key set: `count` and `start` in SEAL's form, and `onWire`. */
  #pairsInKeys(indexes: number[]): { count: number; start: number; onWire: number; bytes: number }[] {
    const { length } = this.ring.primes
    const bytes = byteLengthOf(switchingKeyLayout(this.ring)) / length
    const savedBytes = SAVED.cipherHeader + bytes
    return indexes.flatMap((index, key) => {
      const keysBefore = indexes.filter((other) => other < index).length
      const count =
        SAVED_KEYS.indexes + SAVED_KEYS.countBytes * (1 + index) + keysBefore * length * savedBytes
      return this.ring.primes.map((_, i) => ({
        count,
        start: count + SAVED_KEYS.countBytes + i * savedBytes,
        onWire: (key * length + i) * bytes,
        bytes,
      }))
    })
  }

  /** An empty ciphertext as SEAL serialised it, with our NTT flag and scale. */
  #template({ primes, scale, ntt = this.ring.scheme === 'ckks' }: CiphertextForm): Uint8Array {
    let template = this.#templates.get(primes)
    if (!template) {
      const pair = new this.seal.Ciphertext(this.context, this.parmsId(primes))
      pair.resize(2)
      this.#templates.set(primes, (template = this.save(pair)))
      pair.delete()
    }
    template[SAVED.isNtt] = Number(ntt)
    viewOf(template).setFloat64(SAVED.scale, this.ring.scheme === 'ckks' ? scale : 1, true)
    return template
  }
}
