/** Writes a little-endian bit string, in fields of up to 32 bits. */
export class BitWriter {
  readonly #bytes: Uint8Array
  #at = 0

  /** `bytes` must be zeros. */
  constructor(bytes: Uint8Array) {
    this.#bytes = bytes
  }

  write(value: number, bits: number): void {
    let rest = (value << (32 - bits)) >>> (32 - bits)
    const end = this.#at + bits
    while (this.#at < end) {
      const offset = this.#at & 7
      this.#bytes[this.#at >> 3]! |= rest << offset
      rest >>>= 8 - offset
      this.#at += 8 - offset
    }
    this.#at = end
  }
}

/** Reads a little-endian bit string, in fields of up to 32 bits. */
export class BitReader {
  readonly #bytes: Uint8Array
  #at = 0

  constructor(bytes: Uint8Array) {
    this.#bytes = bytes
  }

  read(bits: number): number {
    let value = 0
    for (let have = 0; have < bits;) {
      const at = this.#at + have
      value |= (this.#bytes[at >> 3]! >> (at & 7)) << have
      have += 8 - (at & 7)
    }
    this.#at += bits
    return (value << (32 - bits)) >>> (32 - bits)
  }
}

/** Whether every field of a bit string is below the bound. A field may have up to 64 bits. */
export function allBelow(bound: bigint, bits: number, packed: Uint8Array): boolean {
  const [boundHigh, boundLow] = [Number(bound >> 32n), Number(bound & 0xffff_ffffn)]
  const reader = new BitReader(packed)
  for (let left = Math.floor((8 * packed.length) / bits); left > 0; left--) {
    const low = reader.read(Math.min(bits, 32))
    const high = bits > 32 ? reader.read(bits - 32) : 0
    if (high > boundHigh || (high === boundHigh && low >= boundLow)) return false
  }
  return true
}
