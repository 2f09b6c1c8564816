import { viewOf } from '@sotto/protocol'
import { BitReader, BitWriter } from './bits.ts'

const WORD = 2 ** 32

/** A view of a serialised SEAL object's 64-bit coefficients. `get` and `set` keep 53 bits, enough for `compress`. */
export class Polynomial {
  readonly bytes: Uint8Array
  readonly #view: DataView

  constructor(bytes: Uint8Array) {
    this.bytes = bytes
    this.#view = viewOf(bytes)
  }

  get(i: number): number {
    return this.#view.getUint32(8 * i, true) + this.#view.getUint32(8 * i + 4, true) * WORD
  }

  set(i: number, value: number): void {
    this.#view.setUint32(8 * i, value, true)
    this.#view.setUint32(8 * i + 4, value / WORD, true)
  }

  /** Packs every `step`th coefficient exactly. */
  pack(bits: number, out: Uint8Array, step = 1): void {
    const writer = new BitWriter(out)
    for (let at = 0; at < this.bytes.length; at += 8 * step) {
      writer.write(this.#view.getUint32(at, true), Math.min(bits, 32))
      if (bits > 32) writer.write(this.#view.getUint32(at + 4, true), bits - 32)
    }
  }

  /** The other coefficients become zeros. The caller must have checked that the fields are below q. */
  unpack(bits: number, packed: Uint8Array, step = 1): void {
    const reader = new BitReader(packed)
    this.bytes.fill(0)
    for (let at = 0; at < this.bytes.length; at += 8 * step) {
      this.#view.setUint32(at, reader.read(Math.min(bits, 32)), true)
      if (bits > 32) this.#view.setUint32(at + 4, reader.read(bits - 32), true)
    }
  }

  exact(i: number): bigint {
    return this.#view.getBigUint64(8 * i, true)
  }

  /** Switches the first `count` coefficients from the modulus q to 2^bits, and packs them. */
  compress(q: bigint, count: number, bits: number, out: Uint8Array): void {
    const scale = 2 ** bits / Number(q)
    const writer = new BitWriter(out)
    for (let i = 0; i < count; i++) writer.write(Math.round(this.get(i) * scale), bits)
  }

  /** Switches back to q, and zeroes the other coefficients. Whatever the bytes, each result is below q. */
  decompress(q: bigint, count: number, bits: number, packed: Uint8Array): void {
    const scale = Number(q) / 2 ** bits
    const reader = new BitReader(packed)
    for (let i = 0; i < count; i++) this.set(i, Math.round(reader.read(bits) * scale))
    this.bytes.fill(0, 8 * count)
  }
}
