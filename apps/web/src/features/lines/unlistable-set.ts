import { blake3 } from '@noble/hashes/blake3.js'
import { randomBytes, utf8ToBytes } from '@noble/hashes/utils.js'
import { viewOf } from '@sotto/protocol'

// Stored tables depend on all of these.
const KEY_BYTES = 32
const CELLS = 2 ** 16
const CELL_BYTES = 4
const COPIES = 8
export const SET_BYTES = KEY_BYTES + CELLS * CELL_BYTES

const MAX_PASSES = 20
/** The most bytes that a browser's generator gives at once. */
const RANDOM_AT_ONCE = 2 ** 16

/**
 * A set that can be asked about an item, and cannot be listed or counted. It is a key and a table that both start random,
 * and an item's keyed hash says which slots to write and what with. A used slot looks like a free one to this code too, so
 * a later item may write over it. That is why each item has several copies, of which one is enough.
 */
export class UnlistableSet {
  readonly bytes: Uint8Array

  static empty(): UnlistableSet {
    const bytes = new Uint8Array(SET_BYTES)
    for (let at = 0; at < bytes.length; at += RANDOM_AT_ONCE)
      bytes.set(randomBytes(Math.min(RANDOM_AT_ONCE, bytes.length - at)), at)
    return new UnlistableSet(bytes)
  }

  constructor(bytes: Uint8Array) {
    this.bytes = bytes
  }

  has(item: string): boolean {
    return this.#copiesOf(item).some(({ at, tag }) => viewOf(this.bytes).getUint32(at) === tag)
  }

  /** Those that write over each other are written again, so that several thousand at once all stay. */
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
