import { type CurveGroup, MclArena, POINT, type Pointer, Y } from '../curve-group.ts'
import { fillMultiples } from './fixed-base-table.ts'

/** The table covers 16-bit samples. A point and its negative share their x, and so an entry. */
const ENTRIES = 2 ** 15
const SLOTS = 4 * ENTRIES
const STRIDE = 2 * ENTRIES

/** Finds a small m from m·G by baby-step giant-step. A 16-bit m takes a single look-up. */
export class DiscreteLogTable {
  readonly #group: CurveGroup
  /** G, 2G, 3G and so on. */
  readonly #table: Pointer
  /** A hash table, by x, of the numbers of those entries. Zero is a free slot. */
  readonly #slots = new Uint16Array(SLOTS)
  readonly #stride: Pointer
  readonly #pair: Pointer

  constructor(group: CurveGroup) {
    const { call } = group
    const arena = new MclArena(group)
    this.#group = group
    this.#table = arena.allocate(ENTRIES * POINT)
    this.#stride = arena.allocate(POINT)
    this.#pair = arena.allocate(2 * POINT)

    call._mclBnG1_getBasePoint(this.#table)
    fillMultiples(group, this.#table, ENTRIES)
    for (let m = 1; m <= ENTRIES; m++) this.#slots[this.#slotOf(this.#entry(m))] = m
    call._mclBnG1_add(this.#stride, this.#entry(ENTRIES), this.#entry(ENTRIES))
  }

  /** The point must be affine. Returns undefined unless its logarithm is within ±`limit`. */
  find(point: Pointer, limit: number): number | undefined {
    const { call } = this.#group
    const [below, above] = [this.#pair, this.#pair + POINT]
    let m = this.#lookUp(point, 0)
    for (let offset = STRIDE; m === undefined && offset - ENTRIES <= limit; offset += STRIDE) {
      call._mclBnG1_sub(below, offset === STRIDE ? point : below, this.#stride)
      call._mclBnG1_add(above, offset === STRIDE ? point : above, this.#stride)
      call._mclBnG1_normalizeVec(this.#pair, this.#pair, 2)
      m = this.#lookUp(below, offset) ?? this.#lookUp(above, -offset)
    }
    return m !== undefined && Math.abs(m) <= limit ? m : undefined
  }

  #lookUp(point: Pointer, offset: number): number | undefined {
    const { call } = this.#group
    if (call._mclBnG1_isZero(point)) return offset
    const m = this.#slots[this.#slotOf(point)]!
    if (m === 0) return undefined
    return call._mclBnFp_isEqual(point + Y, this.#entry(m) + Y) ? offset + m : offset - m
  }

  /** The slot of the entry with this x, or the free one where it would go. */
  #slotOf(point: Pointer): number {
    const { call } = this.#group
    for (let slot = call.HEAP32[point / 4]! & (SLOTS - 1); ; slot = (slot + 1) % SLOTS) {
      const m = this.#slots[slot]!
      if (m === 0 || call._mclBnFp_isEqual(point, this.#entry(m))) return slot
    }
  }

  #entry(m: number): Pointer {
    return this.#table + (m - 1) * POINT
  }
}
