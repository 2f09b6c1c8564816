import { type CurveGroup, MclArena, POINT, type Pointer, Y } from '../curve-group.ts'
import { fillMultiples } from './fixed-base-table.ts'

/** The table covers 16-bit samples. A point and its negative share their x, and so an entry. */
const ENTRIES = 2 ** 15
const SLOTS = 4 * ENTRIES
const STRIDE = 2 * ENTRIES

/** The point must be affine. Returns undefined unless its logarithm is within ±`limit`. */
export type LogFinder = (point: Pointer, limit: number) => number | undefined

/** Finds a small m from m·G by baby-step giant-step. A 16-bit m takes a single look-up. */
export function discreteLogFinder(group: CurveGroup): LogFinder {
  const { call } = group
  const arena = new MclArena(group)
  /** G, 2G, 3G and so on. */
  const table = arena.allocate(ENTRIES * POINT)
  const entry = (m: number): Pointer => table + (m - 1) * POINT
  /** A hash table, by x, of the numbers of those entries. Zero is a free slot. */
  const slots = new Uint16Array(SLOTS)
  const stride = arena.allocate(POINT)
  const pair = arena.allocate(2 * POINT)

  call._mclBnG1_getBasePoint(table)
  fillMultiples(group, table, ENTRIES)
  for (let m = 1; m <= ENTRIES; m++) slots[slotOf(entry(m))] = m
  call._mclBnG1_add(stride, entry(ENTRIES), entry(ENTRIES))

  function lookUp(point: Pointer, offset: number): number | undefined {
    if (call._mclBnG1_isZero(point)) return offset
    const m = slots[slotOf(point)]!
    if (m === 0) return undefined
    return call._mclBnFp_isEqual(point + Y, entry(m) + Y) ? offset + m : offset - m
  }

  /** The slot of the entry with this x, or the free one where it would go. */
  function slotOf(point: Pointer): number {
    for (let slot = call.HEAP32[point / 4]! & (SLOTS - 1); ; slot = (slot + 1) % SLOTS) {
      const m = slots[slot]!
      if (m === 0 || call._mclBnFp_isEqual(point, entry(m))) return slot
    }
  }

  return (point, limit) => {
    const [below, above] = [pair, pair + POINT]
    let m = lookUp(point, 0)
    for (let offset = STRIDE; m === undefined && offset - ENTRIES <= limit; offset += STRIDE) {
      call._mclBnG1_sub(below, offset === STRIDE ? point : below, stride)
      call._mclBnG1_add(above, offset === STRIDE ? point : above, stride)
      call._mclBnG1_normalizeVec(pair, pair, 2)
      m = lookUp(below, offset) ?? lookUp(above, -offset)
    }
    return m !== undefined && Math.abs(m) <= limit ? m : undefined
  }
}
