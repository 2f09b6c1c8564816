import { randomBytes } from '@noble/hashes/utils.js'
import type { Settings } from '@sotto/protocol'
import {
  type CompactParameters,
  compactParametersOf,
  PLAIN_MODULUS,
  UP_BITS,
} from '../../params/compact/parameters.ts'
import { SEED_BYTES } from '../../params/rlwe/parameters.ts'
import type { Seal } from '../../params/rlwe/seal.ts'
import { HINT_WORDS } from '../../params/suite.ts'
import { type CheckWords, exactCheckWords } from '../check-words.ts'
import type { Cipher, Cryptosystem, DecryptedFrame } from '../cipher.ts'
import { unpackKey } from '../rlwe/key-format.ts'
import { generatePackedKey, KeyedBfvContext } from '../rlwe/keyed-bfv-context.ts'
import { hintOf } from '../speaker-hint.ts'
import { RgswEncryptor } from './rgsw-encryptor.ts'

export function compactCryptosystem(seal: Seal, settings: Settings): Cryptosystem {
  const parameters = compactParametersOf(settings)
  return {
    createSecret: () => ({ audioKey: generatePackedKey(seal, parameters), seed: randomBytes(32) }),
    open({ audioKey, seed }) {
      const key = unpackKey(audioKey, parameters.n)
      return key && new CompactCipher(seal, parameters, key, seed)
    },
  }
}

/** Encrypts and decrypts the compact suite's frames, and encrypts its masks. */
class CompactCipher implements Cipher {
  readonly #parameters: CompactParameters
  readonly #audio: KeyedBfvContext
  readonly #checkWords: CheckWords
  readonly #sampleCount: number
  readonly #createMaskEncryptor: () => RgswEncryptor
  /** Only a leader ever needs one. */
  #maskEncryptor: RgswEncryptor | undefined

  constructor(seal: Seal, parameters: CompactParameters, key: Int8Array, seed: Uint8Array) {
    this.#parameters = parameters
    this.#audio = new KeyedBfvContext(seal, parameters, PLAIN_MODULUS, key)
    this.#createMaskEncryptor = () => new RgswEncryptor(seal, parameters, key)
    this.#checkWords = exactCheckWords(seed, parameters.used, PLAIN_MODULUS)
    this.#sampleCount = parameters.frameSamples + parameters.overlapSamples
  }

  encrypt(samples: Int16Array, member: number, speaking: boolean): Uint8Array {
    const { q, used, upBytes } = this.#parameters
    if (samples.length !== this.#sampleCount) throw new RangeError(`A frame has ${this.#sampleCount} samples`)
    const values = new Float64Array(used)
    values.set(samples)
    values.set(hintOf(member, speaking), this.#sampleCount)
    this.#checkWords.append(values)

    // SEAL scales a zero faster than any other value, which would show in when a frame is sent. So it
    // encrypts the values plus a random pad, and the pad is then subtracted from c0. It need not be secret.
    const pad = crypto.getRandomValues(new Uint32Array(used)).map((word) => word % PLAIN_MODULUS)
    const { c0, seed } = this.#audio.encrypt(values.map((value, i) => value + pad[i]!))
    const modulus = Number(q)
    pad.forEach((word, i) => {
      const rest = c0.get(i) - (word * modulus) / PLAIN_MODULUS
      c0.set(i, rest + modulus * Number(rest < 0))
    })
    const body = new Uint8Array(upBytes)
    body.set(seed)
    c0.compress(q, used, UP_BITS, body.subarray(SEED_BYTES))
    return body
  }

  decrypt(body: Uint8Array): DecryptedFrame | undefined {
    if (body.length !== this.#parameters.downBytes) return undefined
    const values = this.#audio.decryptDownlink(this.#parameters, body)
    if (!this.#checkWords.verify(values)) return undefined
    return {
      samples: new Int32Array(values.subarray(0, this.#sampleCount)),
      hint: values.slice(this.#sampleCount, this.#sampleCount + HINT_WORDS),
    }
  }

  createMask(open: boolean): Uint8Array {
    return (this.#maskEncryptor ??= this.#createMaskEncryptor()).encrypt(open)
  }

  close(): void {
    this.#maskEncryptor?.close()
    this.#audio.close()
  }
}
