// The door between a classic suite's bytes and node-seal. SEAL's parser only ever reads our own headers, followed by
// coefficients that `fits` has accepted.
import type { Ciphertext, Evaluator, ParmsIdType, RelinKeys, SEALContext } from 'node-seal/allows'
import { type ClassicName, viewOf } from '@sotto/protocol'
import type { Seal } from '../compact/seal-context.ts'
import { type ClassicRing, ringOf } from './parameters.ts'
import { bytesIn, keysLayout } from './wire-format.ts'

/** Where things are in SEAL's uncompressed form. Every object starts with a mark and its length. */
const SAVED = { length: 8, isNtt: 48, scale: 73, cipherHeader: 113 }
/** A key set has two counts where a ciphertext has its NTT flag: of keys, and of ciphertexts in the one key. */
const SAVED_KEYS = { count: 48, ciphertexts: 56, header: 64 }

export interface Form {
  primes: number
  /** Only CKKS has one. */
  scale: number
  /** Unless given, the scheme's own: CKKS keeps ciphertexts in NTT form, and BFV does not. */
  ntt?: boolean
}

interface Saveable {
  saveToArray(mode: Seal['ComprModeType']['none']): Uint8Array
}

const contexts = new WeakMap<Seal, Map<ClassicName, ClassicContext>>()

/** A context takes up to half a second to make, so each instance of node-seal keeps the at most twelve that it needs. */
export function contextOf(seal: Seal, name: ClassicName): ClassicContext {
  const known = contexts.get(seal) ?? new Map<ClassicName, ClassicContext>()
  if (!known.has(name)) contexts.set(seal, known.set(name, new ClassicContext(seal, ringOf(name))))
  return known.get(name)!
}

/** Runs `work`, and then frees all that it passed to `temporary`. */
export function scoped<Result>(
  work: (temporary: <T extends { delete(): void }>(object: T) => T) => Result,
): Result {
  const objects: { delete(): void }[] = []
  const result = work((object) => (objects.push(object), object))
  for (const object of objects.reverse()) object.delete()
  return result
}

/** One suite's ring. It holds no key. Whoever gets an object from it must delete that. */
export class ClassicContext {
  readonly seal: Seal
  readonly ring: ClassicRing
  readonly context: SEALContext
  readonly evaluator: Evaluator
  readonly #levels = new Map<number, ParmsIdType>()
  readonly #templates = new Map<number, Uint8Array>()

  constructor(seal: Seal, ring: ClassicRing) {
    this.seal = seal
    this.ring = ring
    this.context = scoped((temporary) => {
      const primes = temporary(new seal.VectorModulus())
      for (const prime of ring.keyPrimes) primes.push_back(temporary(new seal.Modulus(prime)))
      const parms = temporary(new seal.EncryptionParameters(seal.SchemeType[ring.scheme]))
      parms.setPolyModulusDegree(ring.ringSize)
      parms.setCoeffModulus(primes)
      if (ring.scheme === 'bfv') parms.setPlainModulus(temporary(new seal.Modulus(BigInt(ring.plainModulus))))
      const context = new seal.SEALContext(parms, true, seal.SecLevelType[`tc${ring.level}`])
      if (!context.parametersSet()) throw new Error(`SEAL refuses the parameters of ${ring.name}`)

      let level = temporary(context.keyContextData())
      for (let count = ring.keyPrimes.length; count > 0; count--) {
        this.#levels.set(count, level.parmsId())
        if (count > 1) level = temporary(level.nextContextData())
      }
      return context
    })
    this.evaluator = new seal.Evaluator(this.context)
  }

  /** SEAL's name for the ring with the first so many primes. It stays the context's. */
  level(primes: number): ParmsIdType {
    return this.#levels.get(primes)!
  }

  save(object: Saveable): Uint8Array {
    return object.saveToArray(this.seal.ComprModeType.none)
  }

  /** The coefficients must be a pair that `fits` those primes. */
  load(coefficients: Uint8Array, form: Form): Ciphertext {
    const template = this.#template(form)
    template.set(coefficients, SAVED.cipherHeader)
    const cipher = new this.seal.Ciphertext()
    cipher.loadFromArray(this.context, template)
    return cipher
  }

  coefficientsOf(cipher: Ciphertext): Uint8Array {
    return this.save(cipher).subarray(SAVED.cipherHeader)
  }

  /** The coefficients must fit `keysLayout`. */
  loadKeys(coefficients: Uint8Array): RelinKeys {
    const pair = this.#template({ primes: this.ring.keyPrimes.length, scale: 1, ntt: true })
    const count = this.ring.primes.length
    const saved = new Uint8Array(SAVED_KEYS.header + count * pair.length)
    saved.set(pair.subarray(0, SAVED_KEYS.count))
    viewOf(saved).setUint32(SAVED.length, saved.length, true)
    viewOf(saved).setUint32(SAVED_KEYS.count, 1, true)
    viewOf(saved).setUint32(SAVED_KEYS.ciphertexts, count, true)
    for (const { start, onWire, bytes } of this.#pairsInKeys()) {
      saved.set(pair.subarray(0, SAVED.cipherHeader), start)
      saved.set(coefficients.subarray(onWire, onWire + bytes), start + SAVED.cipherHeader)
    }
    const keys = new this.seal.RelinKeys()
    keys.loadFromArray(this.context, saved)
    return keys
  }

  coefficientsOfKeys(keys: RelinKeys): Uint8Array {
    const saved = this.save(keys)
    const coefficients = new Uint8Array(bytesIn(keysLayout(this.ring)))
    for (const { start, onWire, bytes } of this.#pairsInKeys())
      coefficients.set(saved.subarray(start + SAVED.cipherHeader).subarray(0, bytes), onWire)
    return coefficients
  }

  #pairsInKeys(): { start: number; onWire: number; bytes: number }[] {
    const bytes = bytesIn(keysLayout(this.ring)) / this.ring.primes.length
    return this.ring.primes.map((_, i) => ({
      start: SAVED_KEYS.header + i * (SAVED.cipherHeader + bytes),
      onWire: i * bytes,
      bytes,
    }))
  }

  /** An empty pair as SEAL itself saved it, with our flags. */
  #template({ primes, scale, ntt = this.ring.scheme === 'ckks' }: Form): Uint8Array {
    let template = this.#templates.get(primes)
    if (!template) {
      const pair = new this.seal.Ciphertext(this.context, this.level(primes))
      pair.resize(2)
      this.#templates.set(primes, (template = this.save(pair)))
      pair.delete()
    }
    template[SAVED.isNtt] = Number(ntt)
    viewOf(template).setFloat64(SAVED.scale, this.ring.scheme === 'ckks' ? scale : 1, true)
    return template
  }
}
