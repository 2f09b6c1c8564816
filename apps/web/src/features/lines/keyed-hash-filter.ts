import { blake3 } from '@noble/hashes/blake3.js'
import { randomBytes, utf8ToBytes } from '@noble/hashes/utils.js'
import { viewOf } from '@sotto/protocol'

// Changing any of these makes stored tables unreadable.
const KEY_BYTES = 32
const CELLS = 2 ** 16
const CELL_BYTES = 4
const COPIES = 8
export const SET_BYTES = KEY_BYTES + CELLS * CELL_BYTES

const MAX_PASSES = 20
/** The most bytes that `getRandomValues` returns at once. */
const RANDOM_AT_ONCE = 2 ** 16

/**
 * A set that answers whether it holds an item, but cannot be listed or counted. A key and a table both start
 * random, and an item's keyed hash says which cells to write and with what. Used cells look like free ones,
 * so a later item may overwrite them. Each item therefore has several copies, and one is enough.
 */
export class KeyedHashFilter {
  readonly bytes: Uint8Array

  static empty(): KeyedHashFilter {
    const bytes = new Uint8Array(SET_BYTES)
    for (let at = 0; at < bytes.length; at += RANDOM_AT_ONCE)
      bytes.set(randomBytes(Math.min(RANDOM_AT_ONCE, bytes.length - at)), at)
    return new KeyedHashFilter(bytes)
  }

  constructor(bytes: Uint8Array) {
    this.bytes = bytes
  }

  has(item: string): boolean {
    return this.#copiesOf(item).some(({ at, tag }) => viewOf(this.bytes).getUint32(at) === tag)
  }

  /** Items that overwrite each other are written again, so that thousands can be added at once. */
  add(items: readonly string[]): void {
    for (let pass = 0, missing = items; missing.length > 0 && pass < MAX_PASSES; pass++) {
      for (const { at, tag } of missing.flatMap((item) => this.#copiesOf(item)))
        viewOf(this.bytes).setUint32(at, tag)
      missing = items.filter((item) => !this.has(item))
    }
  }

  #copiesOf(item: string): { at: number; tag: number }[] {
    const key = this.bytes.subarray(0, KEY_BYTES)
    const hash = viewOf(blake3(utf8ToBytes(item), { key, dkLen: 8 * COPIES }))
    return Array.from({ length: COPIES }, (_, i) => ({
      at: KEY_BYTES + (hash.getUint32(8 * i) % CELLS) * CELL_BYTES,
      tag: hash.getUint32(8 * i + 4),
    }))
  }
}
