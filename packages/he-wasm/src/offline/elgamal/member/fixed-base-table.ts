import { BitReader } from '../../../params/rlwe/bits.ts'
import { type CurveGroup, MclArena, POINT, type Pointer, SCALAR } from '../curve-group.ts'
import { orderBits } from '../curves.ts'

const WINDOW_BITS = 12
/** Digits are signed, so a window needs only half of its multiples. */
const ENTRIES = 2 ** (WINDOW_BITS - 1)

export type BaseMultiplier = (product: Pointer, scalar: Pointer) => void

/** Multiplies G by signed 12-bit windows. Its table reads depend on the scalar, so it is open to cache-timing attacks. */
export function fixedBaseMultiplier(group: CurveGroup): BaseMultiplier {
  const { call, curve } = group
  const arena = new MclArena(group)
  // One bit more, for the last digit's carry.
  const windows = Math.ceil((orderBits(curve) + 1) / WINDOW_BITS)
  /** Entry i of window w is (i + 1) · 2^(12w) · G. */
  const table = arena.allocate(windows * ENTRIES * POINT)
  const digits = arena.allocate(SCALAR + 2)

  call._mclBnG1_getBasePoint(table)
  for (let window = 0; window < windows; window++) {
    const first = table + window * ENTRIES * POINT
    if (window > 0) call._mclBnG1_add(first, first - POINT, first - POINT)
    fillMultiples(group, first, ENTRIES)
  }

  return (product, scalar) => {
    call._mclBnFr_serialize(digits, SCALAR, scalar)
    const reader = new BitReader(group.bytes(digits, SCALAR + 2))
    call._mclBnG1_clear(product)
    for (let window = 0, carry = 0; window < windows; window++) {
      const unsigned = reader.read(WINDOW_BITS) + carry
      carry = Number(unsigned > ENTRIES)
      const digit = unsigned - carry * 2 * ENTRIES
      const entry = table + (window * ENTRIES + Math.abs(digit) - 1) * POINT
      if (digit > 0) call._mclBnG1_add(product, product, entry)
      else if (digit < 0) call._mclBnG1_sub(product, product, entry)
    }
  }
}

/** Given P at `first`, writes 2P, 3P and so on after it, all affine. */
export function fillMultiples({ call }: CurveGroup, first: Pointer, count: number): void {
  call._mclBnG1_normalizeVec(first, first, 1)
  for (let at = first + POINT; at < first + count * POINT; at += POINT)
    call._mclBnG1_add(at, at - POINT, first)
  call._mclBnG1_normalizeVec(first, first, count)
}
