import { randomBytes } from '@noble/hashes/utils.js'
import type { MaskKind, Settings } from '@sotto/protocol'
import type { Plaintext } from 'node-seal/allows'
import type { ClassicContext } from '../../params/classic/context.ts'
import { RELIN_INDEXES } from '../../params/rlwe/rns-context.ts'
import { downLayout, matchesLayout } from '../../params/rlwe/rns-layout.ts'
import { deleteAll, withTemporaries } from '../../params/rlwe/seal.ts'
import { CHECK_WORDS, frameShapeOf } from '../../params/suite.ts'
import type { Cipher, Cryptosystem, DecryptedFrame, EpochSecret } from '../cipher.ts'
import { packKey, unpackKey } from '../rlwe/key-format.ts'
import { secretKeyFactoryOf } from '../rlwe/secret-key-factory.ts'
import { hintOf } from '../speaker-hint.ts'
import { encodingOf } from './encodings.ts'
import { digitsOf, HINT_SLOTS, hintFrom } from './hint-digits.ts'

export function classicCryptosystem(context: ClassicContext, settings: Settings): Cryptosystem {
  const keys = secretKeyFactoryOf(context)
  return {
    createSecret: () => ({ audioKey: packKey(keys.create()), seed: randomBytes(32) }),
    open: (secret) => openCipher(context, settings, secret),
  }
}

/**
 * SEAL encrypts an all-zero plaintext up to twice as fast as any other, which would tell the server who is
 * silent. Each slot affects all the coefficients, so a few random slots make silence take as long as speech.
 */
const RANDOM_SLOTS = 2

/** Encrypts and decrypts classic frames, whose slots are samples, hint, check words and random values. */
function openCipher(context: ClassicContext, settings: Settings, secret: EpochSecret): Cipher | undefined {
  const { seal, ring } = context
  const coefficients = unpackKey(secret.audioKey, ring.ringSize)
  if (!coefficients) return undefined
  const { frameSamples, overlapSamples } = frameShapeOf(settings)
  const sampleCount = frameSamples + overlapSamples
  const used = sampleCount + HINT_SLOTS + CHECK_WORDS
  // Otherwise node-seal would throw, which corrupts its instance.
  if (used + RANDOM_SLOTS > ring.slots)
    throw new RangeError(`${sampleCount} samples do not fit a frame of ${ring.name}`)
  const keys = secretKeyFactoryOf(context)
  const key = keys.open(coefficients)
  const encryptor = new seal.Encryptor(context.context, keys.unusedPublicKey, key)
  const decryptor = new seal.Decryptor(context.context, key)
  const encoding = encodingOf(context)
  const checkWords = encoding.checkWords(secret.seed, used)
  const plain = new seal.Plaintext()
  const encrypted = new seal.Ciphertext()
  /** The plaintexts 0 and 1. Both are encoded together, so that the pace of an upload reveals no bits. */
  let bits: Plaintext[] | undefined

  function encryptPlain(message: Plaintext): Uint8Array {
    encryptor.encryptSymmetric(message, encrypted)
    return context.coefficientsOf(encrypted)
  }

  function requireMasks(): void {
    if (ring.feature === 'basic') throw new TypeError(`${ring.name} has no masks`)
  }

  return {
    encrypt(samples: Int16Array, member: number, speaking: boolean): Uint8Array {
      if (samples.length !== sampleCount) throw new RangeError(`A frame has ${sampleCount} samples`)
      const values = new Float64Array(used + RANDOM_SLOTS)
      values.set(samples)
      values.set(digitsOf(hintOf(member, speaking), encoding.hintUnit), sampleCount)
      checkWords.append(values)
      const random = crypto.getRandomValues(new Int16Array(RANDOM_SLOTS)).map((value) => value | 1)
      values.set(random, used)
      encoding.write(values, plain)
      return encryptPlain(plain)
    },

    decrypt(body: Uint8Array): DecryptedFrame | undefined {
      if (!matchesLayout(downLayout(ring), body)) return undefined
      const cipher = context.load(body, { primes: 1, scale: ring.scales.down })
      decryptor.decrypt(cipher, plain)
      cipher.delete()
      const values = encoding.read(plain, used)
      if (!checkWords.verify(values)) return undefined
      return {
        samples: new Int32Array(values.subarray(0, sampleCount).map(Math.round)),
        hint: hintFrom(values.subarray(sampleCount), encoding.hintUnit),
      }
    },

    createMask(_kind: MaskKind, open: boolean): Uint8Array {
      requireMasks()
      bits ??= [0, 1].map((bit) => {
        const mask = new seal.Plaintext()
        encoding.writeMask(bit, mask)
        return mask
      })
      return encryptPlain(bits[Number(open)]!)
    },

    createKeys(): Uint8Array {
      requireMasks()
      return withTemporaries((temporary) => {
        const generator = temporary(new seal.KeyGenerator(context.context, key))
        return context.coefficientsOfKeySet(temporary(generator.createRelinKeys()), RELIN_INDEXES)
      })
    },

    close(): void {
      encoding.close()
      deleteAll([...(bits ?? []), encrypted, plain, decryptor, encryptor, key])
    },
  }
}
