/** By MessagePack type byte: the size of its length field, and the bytes or values per unit of length. */
const COUNTED: Record<number, [lengthBytes: number, bytesEach: number, valuesEach: number]> = {
  0xc4: [1, 1, 0], // bin
  0xc5: [2, 1, 0],
  0xc6: [4, 1, 0],
  0xd9: [1, 1, 0], // str
  0xda: [2, 1, 0],
  0xdb: [4, 1, 0],
  0xdc: [2, 0, 1], // array
  0xde: [2, 0, 2], // map
}

/** Nil, the booleans, the floats, and the unsigned and signed integers. */
// prettier-ignore
const FIXED_BYTES: Record<number, number> = {
  0xc0: 0, 0xc2: 0, 0xc3: 0, 0xca: 4, 0xcb: 8, 0xcc: 1, 0xcd: 2, 0xce: 4, 0xcf: 8, 0xd0: 1, 0xd1: 2, 0xd2: 4, 0xd3: 8,
}

/** The decoder allocates whatever length an array claims, so unchecked, every three bytes could cost half a megabyte. */
export function hasHonestLengths(packed: Uint8Array): boolean {
  let at = 0
  for (let values = 1; values > 0; values--) {
    if (values > packed.length - at) return false
    const type = packed[at++]!
    if (type < 0x80 || type >= 0xe0) continue
    if (type < 0x90) values += 2 * (type & 0x0f)
    else if (type < 0xa0) values += type & 0x0f
    else if (type < 0xc0) at += type & 0x1f
    else if (type in FIXED_BYTES) at += FIXED_BYTES[type]!
    else if (type in COUNTED) {
      const [lengthBytes, bytesEach, valuesEach] = COUNTED[type]!
      const length = packed.subarray(at, at + lengthBytes).reduce((sum, byte) => 256 * sum + byte, 0)
      at += lengthBytes + length * bytesEach
      values += length * valuesEach
    } else return false
  }
  return at === packed.length
}
