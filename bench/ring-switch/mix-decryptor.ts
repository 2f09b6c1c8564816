import {
  type CompactParameters,
  compactParametersOf,
  DOWN_C0_BITS,
  DOWN_C1_BITS,
  KeyedBfvContext,
  type Ring,
  type Seal,
} from '@sotto/he-wasm/testing'
import { DEFAULT_SETTINGS } from '@sotto/protocol'
import { type Bits, pack, type Pair } from './pair.ts'
import { centred, type Code } from './parity.ts'

/** The bit widths that meetings use, which no design here exceeds. */
export const WIDEST: Bits = { c0: DOWN_C0_BITS, c1: DOWN_C1_BITS }

/** A mix on its way to one listener, and the words that they should get. */
export interface Mix {
  pair: Pair
  words: Float64Array
}

export interface Verdict {
  words: number
  wrongWords: number
  /** The largest error that decoding removes, in standard deviations of the measured error. */
  marginInSigmas: number
}

/** Decrypts mixes with a member's real code, counts the wrong words, and measures the noise. */
export class MixDecryptor {
  readonly #parameters: CompactParameters
  readonly #code: Code
  readonly #real: KeyedBfvContext
  /** Has a far larger plaintext modulus, so it shows the error that the real one rounds away. */
  readonly #fine: KeyedBfvContext

  constructor(seal: Seal, ring: Ring, key: Float64Array, plainModulus: number, code: Code, used: number) {
    this.#parameters = {
      ...compactParametersOf(DEFAULT_SETTINGS),
      ...ring,
      used,
      downC0Bytes: (used * WIDEST.c0) / 8,
    }
    this.#code = code
    this.#real = new KeyedBfvContext(seal, ring, plainModulus, key)
    this.#fine = new KeyedBfvContext(seal, ring, 2 ** Math.min(34, ring.qBits - 3), key)
  }

  check(mixes: Mix[]): Verdict {
    const t = this.#real.plainModulus
    let [words, wrongWords, squares] = [0, 0, 0]
    for (const mix of mixes) {
      const body = pack(mix.pair, this.#parameters.used, WIDEST)
      const heard = this.#code.decode(this.#real.decryptDownlink(this.#parameters, body))
      words += heard.length
      wrongWords += heard.filter((word, i) => word !== mix.words[i]).length
      const sent = this.#code.encode(mix.words)
      this.#fine.decryptDownlink(this.#parameters, body).forEach((fine, i) => {
        squares += centred((fine * t) / this.#fine.plainModulus - sent[i]!, t) ** 2
      })
    }
    const deviation = Math.sqrt(squares / (mixes.length * this.#parameters.used))
    return { words, wrongWords, marginInSigmas: this.#code.tolerance / deviation }
  }

  close(): void {
    this.#real.close()
    this.#fine.close()
  }
}
