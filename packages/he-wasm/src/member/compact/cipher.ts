import { randomBytes } from '@noble/hashes/utils.js'
import type { Settings } from '@sotto/protocol'
import { compactParametersOf, PLAIN_MODULUS, UP_BITS } from '../../params/compact/parameters.ts'
import { SEED_BYTES } from '../../params/rlwe/parameters.ts'
import type { Seal } from '../../params/rlwe/seal.ts'
import { HINT_WORDS } from '../../params/suite.ts'
import { exactCheckWords } from '../check-words.ts'
import type { Cipher, Cryptosystem, DecryptedFrame, EpochSecret } from '../cipher.ts'
import { unpackKey } from '../rlwe/key-format.ts'
import { generatePackedKey, KeyedBfvContext } from '../rlwe/keyed-bfv-context.ts'
import { hintOf } from '../speaker-hint.ts'
import { RgswEncryptor } from './rgsw-encryptor.ts'

export function compactCryptosystem(seal: Seal, settings: Settings): Cryptosystem {
  const parameters = compactParametersOf(settings)
  return {
    createSecret: () => ({ audioKey: generatePackedKey(seal, parameters), seed: randomBytes(32) }),
    open: (secret) => openCipher(seal, settings, secret),
  }
}

function openCipher(seal: Seal, settings: Settings, secret: EpochSecret): Cipher | undefined {
  const parameters = compactParametersOf(settings)
  const { n, q, used, upBytes, downBytes } = parameters
  const key = unpackKey(secret.audioKey, n)
  if (!key) return undefined
  const sampleCount = parameters.frameSamples + parameters.overlapSamples
  const audio = new KeyedBfvContext(seal, parameters, PLAIN_MODULUS, key)
  const checkWords = exactCheckWords(secret.seed, used, PLAIN_MODULUS)
  /** Only a leader ever needs one. */
  let maskEncryptor: RgswEncryptor | undefined

  return {
    encrypt(samples: Int16Array, member: number, speaking: boolean): Uint8Array {
      if (samples.length !== sampleCount) throw new RangeError(`A frame has ${sampleCount} samples`)
      const values = new Float64Array(used)
      values.set(samples)
      values.set(hintOf(member, speaking), sampleCount)
      checkWords.append(values)

      // SEAL scales a zero faster than any other value, which would show in when a frame is sent. So it
      // encrypts the values plus a random pad, and the pad is then subtracted from c0. It need not be secret.
      const pad = crypto.getRandomValues(new Uint32Array(used)).map((word) => word % PLAIN_MODULUS)
      const { c0, seed } = audio.encrypt(values.map((value, i) => value + pad[i]!))
      const modulus = Number(q)
      pad.forEach((word, i) => {
        const rest = c0.get(i) - (word * modulus) / PLAIN_MODULUS
        c0.set(i, rest + modulus * Number(rest < 0))
      })
      const body = new Uint8Array(upBytes)
      body.set(seed)
      c0.compress(q, used, UP_BITS, body.subarray(SEED_BYTES))
      return body
    },

    decrypt(body: Uint8Array): DecryptedFrame | undefined {
      if (body.length !== downBytes) return undefined
      const values = audio.decryptDownlink(parameters, body)
      if (!checkWords.verify(values)) return undefined
      return {
        samples: new Int32Array(values.subarray(0, sampleCount)),
        hint: values.slice(sampleCount, sampleCount + HINT_WORDS),
      }
    },

    createMask(open: boolean): Uint8Array {
      return (maskEncryptor ??= new RgswEncryptor(seal, parameters, key)).encrypt(open)
    },

    close(): void {
      maskEncryptor?.close()
      audio.close()
    },
  }
}
