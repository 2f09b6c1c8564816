// Ways to carry a message through hops that each add 3 to every value and then subtract 1.
import { randomBytes } from 'node:crypto'
import { aggregateSums, suiteOf } from '@sotto/he-wasm'
import { loadCryptosystems } from '@sotto/he-wasm/member'
import { loadEvaluators } from '@sotto/he-wasm/mixer'
import { loadSeal } from '@sotto/he-wasm/testing'
import { DEFAULT_SETTINGS } from '@sotto/protocol'
import { aesGcm, NONCE_BYTES } from '../support/aes-gcm.ts'

export const [ADDED, SUBTRACTED] = [3, 1]

export interface Scheme {
  /** Encrypts, passes through the hops, and decrypts. Also gives the size of what one hop sends. */
  carry(message: Uint8Array, hops: number): { values: ArrayLike<number>; bytes: number }
}

/** Every hop has the key, and sees the message. */
export function aes(bits: 128 | 256): Scheme {
  const cipher = aesGcm(bits)
  const seal = (plain: Uint8Array): Buffer => cipher.seal(plain, randomBytes(NONCE_BYTES))
  return {
    carry(message, hops) {
      let sealed = seal(message)
      for (let hop = 0; hop < hops; hop++) {
        const plain = cipher.open(sealed)
        for (let i = 0; i < plain.length; i++) plain[i] = plain[i]! + ADDED - SUBTRACTED
        sealed = seal(plain)
      }
      return { values: cipher.open(sealed), bytes: sealed.length }
    },
  }
}

/** With `onWire`, each hop parses and serialises the ciphertext. Without it, the hops share one object. */
export async function ckks(ringSize: number, primeBits: number[], onWire: boolean): Promise<Scheme> {
  const seal = await loadSeal()
  const parms = new seal.EncryptionParameters(seal.SchemeType.ckks)
  parms.setPolyModulusDegree(ringSize)
  parms.setCoeffModulus(seal.CoeffModulus.Create(ringSize, Int32Array.from(primeBits)))
  const context = new seal.SEALContext(parms, true, seal.SecLevelType.tc128)
  const keys = new seal.KeyGenerator(context)
  const encryptor = new seal.Encryptor(context, keys.createPublicKey())
  const decryptor = new seal.Decryptor(context, keys.secretKey())
  const [encoder, evaluator] = [new seal.CKKSEncoder(context), new seal.Evaluator(context)]
  const scale = 2 ** primeBits[1]!
  const [plain, added, subtracted] = [0, ADDED, SUBTRACTED].map((value) => {
    const encoded = new seal.Plaintext()
    encoder.encode(new Float64Array(ringSize / 2).fill(value), scale, encoded)
    return encoded
  })
  const cipher = new seal.Ciphertext()
  const save = (): Uint8Array => cipher.saveToArray(seal.ComprModeType.none) as Uint8Array
  let bytes: number | undefined
  return {
    carry(message, hops) {
      encoder.encode(Float64Array.from(message), scale, plain!)
      encryptor.encrypt(plain!, cipher)
      for (let hop = 0; hop < hops; hop++) {
        if (onWire) cipher.loadFromArray(context, save())
        evaluator.addPlainInplace(cipher, added!)
        evaluator.subPlainInplace(cipher, subtracted!)
      }
      if (onWire) cipher.loadFromArray(context, save())
      decryptor.decrypt(cipher, plain!)
      return { values: encoder.decodeFloat64(plain!) as Float64Array, bytes: (bytes ??= save().length) }
    },
  }
}

/**
 * Works as a cluster does: the first hop expands the frame, and each hop adds partial sums in their wire
 * format. The numbers that are added and subtracted are encrypted too.
 */
export async function compact(): Promise<Scheme> {
  const settings = { ...DEFAULT_SETTINGS, sampleRate: 32_000 } as const
  const { frameSamples, overlapSamples, downBytes } = suiteOf(settings)
  const cryptosystem = (await loadCryptosystems())(settings)
  const cipher = cryptosystem.open(cryptosystem.createSecret())!
  const evaluator = (await loadEvaluators())(settings)
  const samples = new Int16Array(frameSamples + overlapSamples)
  function sumsOf(values: Int16Array): Uint8Array {
    evaluator.add(1, cipher.encrypt(values, 0, false))
    const sums = evaluator.sums!(1)
    evaluator.clear()
    return sums
  }
  const [added, subtracted] = [ADDED, SUBTRACTED].map((value) => sumsOf(samples.map(() => value)))
  const downlink = new Uint8Array(downBytes)
  return {
    carry(message, hops) {
      samples.fill(0).set(message)
      let sums = sumsOf(samples)
      for (let hop = 0; hop < hops; hop++) sums = aggregateSums([sums, added!], sums.length, subtracted)
      evaluator.addSums!(sums)
      evaluator.render(2, downlink)
      evaluator.clear()
      return { values: cipher.decrypt(downlink)!.samples, bytes: sums.length }
    },
  }
}
