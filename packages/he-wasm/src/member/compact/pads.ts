// Sealed rooms, by the additive stream cipher of Castelluccia, Mykletun and Tsudik (2005). A sender adds a pad from
// its room's key, and sets the presence bit of its place. Sums and masks act on that bit as on sound, so a listener
// reads exactly whose pads are in its mix.
import { chacha20 } from '@noble/ciphers/chacha.js'
import { PLACES } from '@sotto/protocol'
import { PRESENCE_BITS, PRESENCE_WORDS } from '../../params/compact/parameters.ts'
import type { Pad } from '../cipher.ts'

/** One word in 8,000 is rejected, so this many spare ones never run out. */
const SPARE_WORDS = 64

/** Draws pads of `length` words that are uniform mod t. */
export class PadGenerator {
  readonly #length: number
  readonly #bound: number
  readonly #stream: Uint32Array
  readonly #nonce = new Uint32Array(3)

  constructor(length: number, t: number) {
    this.#length = length
    this.#bound = 2 ** 32 - (2 ** 32 % t)
    this.#stream = new Uint32Array(length + SPARE_WORDS)
  }

  /** Adds the pad, times `factor`. The words are left for the caller to reduce. */
  add(words: Float64Array, { key, place, tick }: Omit<Pad, 'applied'>, factor: number): void {
    const stream = this.#stream.fill(0)
    const bytes = new Uint8Array(stream.buffer)
    this.#nonce.set([place, tick])
    chacha20(key, new Uint8Array(this.#nonce.buffer), bytes, bytes)
    for (let i = 0, at = 0; i < this.#length; at++)
      if (stream[at]! < this.#bound) words[i++]! += factor * stream[at]!
  }
}

export function presenceOf(place: number, present: boolean): Float64Array {
  const words = new Float64Array(PRESENCE_WORDS)
  words[Math.floor(place / PRESENCE_BITS)] = Number(present) << (place % PRESENCE_BITS)
  return words
}

export function placesIn(presence: Float64Array): number[] {
  const places = []
  for (let place = 0; place < PLACES; place++)
    if ((presence[Math.floor(place / PRESENCE_BITS)]! >> (place % PRESENCE_BITS)) & 1) places.push(place)
  return places
}
