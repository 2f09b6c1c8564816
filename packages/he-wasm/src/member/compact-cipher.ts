import type { Settings } from '@sotto/protocol'
import {
  HINT_WORDS,
  type Parameters,
  parametersOf,
  PLAIN_MODULUS,
  SEED_BYTES,
  UP_BITS,
} from '../compact/parameters.ts'
import type { Seal } from '../compact/seal-context.ts'
import { CheckWords } from './check-words.ts'
import type { Cipher, Cryptosystem, Heard } from './cipher.ts'
import { packKey, unpackKey } from './key-format.ts'
import { KeyedContext } from './keyed-context.ts'
import { MaskMaker } from './mask-maker.ts'
import { hintOf } from './speaker-hint.ts'

export function compactCryptosystem(seal: Seal, settings: Settings): Cryptosystem {
  const parameters = parametersOf(settings)
  return {
    createSecret() {
      const context = new KeyedContext(seal, parameters, PLAIN_MODULUS)
      const audioKey = packKey(context.keyCoefficients())
      context.close()
      return { audioKey, seed: crypto.getRandomValues(new Uint8Array(32)) }
    },
    open({ audioKey, seed }) {
      const key = unpackKey(audioKey, parameters.n)
      return key && new CompactCipher(seal, parameters, key, seed)
    },
  }
}

class CompactCipher implements Cipher {
  readonly #parameters: Parameters
  readonly #audio: KeyedContext
  readonly #checkWords: CheckWords
  readonly #sampleCount: number
  readonly #openMaskMaker: () => MaskMaker
  /** Only a leader ever needs one. */
  #maskMaker: MaskMaker | undefined

  constructor(seal: Seal, parameters: Parameters, key: Int8Array, seed: Uint8Array) {
    this.#parameters = parameters
    this.#audio = new KeyedContext(seal, parameters, PLAIN_MODULUS, key)
    this.#openMaskMaker = () => new MaskMaker(seal, parameters, key)
    this.#checkWords = new CheckWords(seed, parameters.used)
    this.#sampleCount = parameters.frameSamples + parameters.overlapSamples
  }

  encrypt(samples: Int16Array, member: number, speaking: boolean): Uint8Array {
    const { q, used, upBytes } = this.#parameters
    if (samples.length !== this.#sampleCount) throw new RangeError(`A frame has ${this.#sampleCount} samples`)
    const values = new Float64Array(used)
    values.set(samples)
    values.set(hintOf(member, speaking), this.#sampleCount)
    this.#checkWords.append(values)

    // SEAL scales a zero faster than any other value, which would show in when a frame leaves. So it is given
    // random values, and the difference is taken from c0 afterwards. The pad need not be secret.
    const pad = crypto.getRandomValues(new Uint32Array(used)).map((word) => word % PLAIN_MODULUS)
    const { c0, seed } = this.#audio.encrypt(values.map((value, i) => value + pad[i]!))
    const modulus = Number(q)
    pad.forEach((word, i) => {
      const rest = c0.get(i) - (word * modulus) / PLAIN_MODULUS
      c0.set(i, rest + modulus * Number(rest < 0))
    })
    const body = new Uint8Array(upBytes)
    body.set(seed)
    c0.packTop(q, used, UP_BITS, body.subarray(SEED_BYTES))
    return body
  }

  decrypt(body: Uint8Array): Heard | undefined {
    if (body.length !== this.#parameters.downBytes) return undefined
    const values = this.#audio.decryptDownlink(this.#parameters, body)
    if (!this.#checkWords.holdFor(values)) return undefined
    return {
      samples: new Int32Array(values.subarray(0, this.#sampleCount)),
      hint: values.slice(this.#sampleCount, this.#sampleCount + HINT_WORDS),
    }
  }

  createMask(open: boolean): Uint8Array {
    return (this.#maskMaker ??= this.#openMaskMaker()).create(open)
  }

  close(): void {
    this.#maskMaker?.close()
    this.#audio.close()
  }
}
