import { randomInt } from 'node:crypto'
import {
  compactParametersOf,
  KeyedBfvContext,
  Polynomial,
  RgswEncryptor,
  rgswRowsOf,
  type Seal,
} from '@sotto/he-wasm/testing'
import { DEFAULT_SETTINGS } from '@sotto/protocol'
import { fractionsOf, GadgetProduct } from './gadget-product.ts'
import type { Mix } from './mix-decryptor.ts'
import { plus, zeros } from './pair.ts'
import { centred, type Code } from './parity.ts'

export const LARGE_RING = compactParametersOf(DEFAULT_SETTINGS)

/** A design for the frames that senders encrypt. */
export interface Uplink {
  plainModulus: number
  words: number
  code: Code
  /** With 2, words are in the even coefficients, the only ones that a ring switch keeps. */
  spacing: 1 | 2
  upBits: number
}

/** Encrypts frames of random words, a harder case than any sound, and applies real mute masks to them. */
export class FrameGenerator {
  readonly gadget: GadgetProduct
  readonly #uplink: Uplink
  readonly #context: KeyedBfvContext
  readonly #masks: RgswEncryptor

  constructor(seal: Seal, key: Float64Array, uplink: Uplink) {
    this.gadget = new GadgetProduct(seal, LARGE_RING, 2)
    this.#uplink = uplink
    this.#context = new KeyedBfvContext(seal, LARGE_RING, uplink.plainModulus, key)
    this.#masks = new RgswEncryptor(seal, LARGE_RING, Int8Array.from(key))
  }

  silence(): Mix {
    return { pair: zeros(LARGE_RING.n), words: new Float64Array(this.#uplink.words) }
  }

  /** A frame as the mixer receives it: rounded, and with zeros where c0 carries nothing. */
  frame(): Mix & { seed: Uint8Array } {
    const { plainModulus: t, code, spacing, upBits } = this.#uplink
    const words = this.silence().words.map(() => centred(randomInt(t), t))
    const coded = code.encode(words)
    const carries = (i: number): boolean => i % spacing === 0 && i / spacing < coded.length
    const values = new Float64Array(LARGE_RING.n).map((_, i) => (carries(i) ? coded[i / spacing]! : 0))
    const { c0, seed } = this.#context.encrypt(values)
    const steps = 2 ** upBits
    const sent = fractionsOf(c0, LARGE_RING).map((x, i) => (carries(i) ? Math.round(x * steps) / steps : 0))
    return { words, seed, pair: { c0: sent, c1: this.gadget.expand(seed) } }
  }

  /** One new person's frames, after their mask. */
  maskedFrames(count: number, open: boolean): Mix[] {
    const c0 = new Polynomial(new Uint8Array(8 * LARGE_RING.n))
    const rows = rgswRowsOf(LARGE_RING, this.#masks.encrypt(open)).map((row) => {
      c0.unpack(LARGE_RING.qBits, row.c0)
      return this.gadget.loadRow({ seed: row.seed, c0 })
    })
    const frames = Array.from({ length: count }, () => {
      const { pair, words } = this.frame()
      return { pair: this.gadget.multiply([pair.c0, pair.c1], rows), words: open ? words : words.fill(0) }
    })
    for (const row of rows) row.delete()
    return frames
  }

  add(x: Mix, y: Mix, sign: 1 | -1 = 1): Mix {
    const words = x.words.map((word, i) => centred(word + sign * y.words[i]!, this.#uplink.plainModulus))
    return { pair: plus(x.pair, y.pair, sign), words }
  }

  close(): void {
    this.#context.close()
    this.#masks.close()
  }
}
