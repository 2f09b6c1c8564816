/** Reads numbers and text from a part of a file, in the file's byte order. */
export class ByteReader {
  readonly length: number
  readonly littleEndian: boolean
  readonly #bytes: Uint8Array
  readonly #view: DataView

  constructor(bytes: Uint8Array, littleEndian: boolean) {
    this.length = bytes.length
    this.littleEndian = littleEndian
    this.#bytes = bytes
    this.#view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length)
  }

  /** Shorter than asked for where the bytes run out. */
  slice(at: number, length = Infinity): ByteReader {
    return new ByteReader(this.#bytes.subarray(at, at + length), this.littleEndian)
  }

  /** Shorter than asked for where the bytes run out. */
  text(at: number, length: number): string {
    return String.fromCharCode(...this.#bytes.subarray(at, at + length))
  }

  u8(at: number): number {
    return this.#view.getUint8(at)
  }

  u16(at: number): number {
    return this.#view.getUint16(at, this.littleEndian)
  }

  u32(at: number): number {
    return this.#view.getUint32(at, this.littleEndian)
  }

  u64(at: number): number {
    return Number(this.#view.getBigUint64(at, this.littleEndian))
  }

  i16(at: number): number {
    return this.#view.getInt16(at, this.littleEndian)
  }

  int(at: number, width: number): number {
    const step = this.littleEndian ? -1 : 1
    const top = this.littleEndian ? at + width - 1 : at
    let value = this.#view.getInt8(top)
    for (let i = 1; i < width; i++) value = value * 256 + this.u8(top + i * step)
    return value
  }

  f32(at: number): number {
    return this.#view.getFloat32(at, this.littleEndian)
  }

  f64(at: number): number {
    return this.#view.getFloat64(at, this.littleEndian)
  }
}
