import { randomBytes } from '@noble/hashes/utils.js'
import type { Settings } from '@sotto/protocol'
import type { Ciphertext, Decryptor, Encryptor, Plaintext, SecretKey } from 'node-seal/allows'
import type { ClassicContext } from '../../params/classic/context.ts'
import { downLayout, matchesLayout } from '../../params/rlwe/rns-layout.ts'
import { deleteAll, withTemporaries } from '../../params/rlwe/seal.ts'
import { CHECK_WORDS, frameShapeOf } from '../../params/suite.ts'
import type { CheckWords } from '../check-words.ts'
import type { Cipher, Cryptosystem, DecryptedFrame } from '../cipher.ts'
import { packKey, unpackKey } from '../rlwe/key-format.ts'
import { secretKeyFactoryOf } from '../rlwe/secret-key-factory.ts'
import { hintOf } from '../speaker-hint.ts'
import { type Encoding, encodingOf } from './encodings.ts'
import { digitsOf, HINT_SLOTS, hintFrom } from './hint-digits.ts'

export function classicCryptosystem(context: ClassicContext, settings: Settings): Cryptosystem {
  const keys = secretKeyFactoryOf(context)
  const { frameSamples, overlapSamples } = frameShapeOf(settings)
  return {
    createSecret: () => ({ audioKey: packKey(keys.create()), seed: randomBytes(32) }),
    open({ audioKey, seed }) {
      const key = unpackKey(audioKey, context.ring.ringSize)
      return key && new ClassicCipher(context, keys.open(key), seed, frameSamples + overlapSamples)
    },
  }
}

/**
 * SEAL encrypts an all-zero plaintext up to twice as fast as any other, which would tell the server who is
 * silent. Each slot affects all the coefficients, so a few random slots make silence take as long as speech.
 */
const RANDOM_SLOTS = 2

/** Encrypts and decrypts classic frames, whose slots are samples, hint, check words and random values. */
class ClassicCipher implements Cipher {
  readonly #context: ClassicContext
  readonly #key: SecretKey
  readonly #encryptor: Encryptor
  readonly #decryptor: Decryptor
  readonly #encoding: Encoding
  readonly #checkWords: CheckWords
  readonly #plain: Plaintext
  readonly #cipher: Ciphertext
  readonly #sampleCount: number
  readonly #used: number
  /** The plaintexts 0 and 1. Both are encoded together, so that the pace of an upload reveals no bits. */
  #bits: Plaintext[] | undefined

  /** The cipher takes ownership of the key, and deletes it in `close`. */
  constructor(context: ClassicContext, key: SecretKey, seed: Uint8Array, sampleCount: number) {
    const { seal, ring } = context
    this.#sampleCount = sampleCount
    this.#used = sampleCount + HINT_SLOTS + CHECK_WORDS
    // Otherwise node-seal would throw, which corrupts its instance.
    if (this.#used + RANDOM_SLOTS > ring.slots)
      throw new RangeError(`${sampleCount} samples do not fit a frame of ${ring.name}`)
    this.#context = context
    this.#key = key
    this.#encryptor = new seal.Encryptor(context.context, secretKeyFactoryOf(context).unusedPublicKey, key)
    this.#decryptor = new seal.Decryptor(context.context, key)
    this.#encoding = encodingOf(context)
    this.#checkWords = this.#encoding.checkWords(seed, this.#used)
    this.#plain = new seal.Plaintext()
    this.#cipher = new seal.Ciphertext()
  }

  encrypt(samples: Int16Array, member: number, speaking: boolean): Uint8Array {
    if (samples.length !== this.#sampleCount) throw new RangeError(`A frame has ${this.#sampleCount} samples`)
    const values = new Float64Array(this.#used + RANDOM_SLOTS)
    values.set(samples)
    values.set(digitsOf(hintOf(member, speaking), this.#encoding.hintUnit), this.#sampleCount)
    this.#checkWords.append(values)
    values.set(
      crypto.getRandomValues(new Int16Array(RANDOM_SLOTS)).map((value) => value | 1),
      this.#used,
    )
    this.#encoding.write(values, this.#plain)
    return this.#encrypt(this.#plain)
  }

  decrypt(body: Uint8Array): DecryptedFrame | undefined {
    const { ring } = this.#context
    if (!matchesLayout(downLayout(ring), body)) return undefined
    const cipher = this.#context.load(body, { primes: 1, scale: ring.scales.down })
    this.#decryptor.decrypt(cipher, this.#plain)
    cipher.delete()
    const values = this.#encoding.read(this.#plain, this.#used)
    if (!this.#checkWords.verify(values)) return undefined
    return {
      samples: new Int32Array(values.subarray(0, this.#sampleCount).map(Math.round)),
      hint: hintFrom(values.subarray(this.#sampleCount), this.#encoding.hintUnit),
    }
  }

  createMask(open: boolean): Uint8Array {
    this.#requireMasks()
    this.#bits ??= [0, 1].map((bit) => {
      const plain = new this.#context.seal.Plaintext()
      this.#encoding.writeMask(bit, plain)
      return plain
    })
    return this.#encrypt(this.#bits[Number(open)]!)
  }

  createRelinKeys(): Uint8Array {
    this.#requireMasks()
    const { seal, context } = this.#context
    return withTemporaries((temporary) =>
      this.#context.coefficientsOfRelinKeys(
        temporary(temporary(new seal.KeyGenerator(context, this.#key)).createRelinKeys()),
      ),
    )
  }

  close(): void {
    this.#encoding.close()
    deleteAll([...(this.#bits ?? []), this.#cipher, this.#plain, this.#decryptor, this.#encryptor, this.#key])
  }

  #encrypt(plain: Plaintext): Uint8Array {
    this.#encryptor.encryptSymmetric(plain, this.#cipher)
    return this.#context.coefficientsOf(this.#cipher)
  }

  #requireMasks(): void {
    const { feature, name } = this.#context.ring
    if (feature === 'basic') throw new TypeError(`${name} has no masks`)
  }
}
