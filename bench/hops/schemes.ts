// Ways to carry a message through hops that each add 3 to every value and then subtract 1.
import { createCipheriv, createDecipheriv, generateKeySync, randomBytes } from 'node:crypto'
import { aggregateSums, suiteOf } from '@sotto/he-wasm'
import { loadCryptosystems } from '@sotto/he-wasm/member'
import { loadEvaluators } from '@sotto/he-wasm/mixer'
import { loadSeal } from '@sotto/he-wasm/testing'
import { DEFAULT_SETTINGS } from '@sotto/protocol'

export const [ADDED, SUBTRACTED] = [3, 1]

export interface Scheme {
  /** Encrypts, passes through the hops, and decrypts. Also gives the size of what one hop sends. */
  carry(message: Uint8Array, hops: number): { values: ArrayLike<number>; bytes: number }
}

/** Every hop has the key, and sees the message. */
export function aes(bits: 128 | 256): Scheme {
  const key = generateKeySync('aes', { length: bits })
  function seal(plain: Uint8Array): Buffer {
    const nonce = randomBytes(12)
    const cipher = createCipheriv(`aes-${bits}-gcm`, key, nonce)
    return Buffer.concat([nonce, cipher.update(plain), cipher.final(), cipher.getAuthTag()])
  }
  function open(sealed: Buffer): Buffer {
    const decipher = createDecipheriv(`aes-${bits}-gcm`, key, sealed.subarray(0, 12)).setAuthTag(
      sealed.subarray(-16),
    )
    return Buffer.concat([decipher.update(sealed.subarray(12, -16)), decipher.final()])
  }
  return {
    carry(message, hops) {
      let sealed = seal(message)
      for (let hop = 0; hop < hops; hop++) {
        const plain = open(sealed)
        for (let i = 0; i < plain.length; i++) plain[i] = plain[i]! + ADDED - SUBTRACTED
        sealed = seal(plain)
      }
      return { values: open(sealed), bytes: sealed.length }
    },
  }
}

/** With `onWire`, each hop reads the ciphertext from bytes and writes it out again. Without, it is handed the object. */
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

/** As in a cluster: the first hop expands the frame, and each adds sums as they are on the wire. Its operands are encrypted too. */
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
