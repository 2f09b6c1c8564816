import type { Mask } from '@sotto/he-wasm/mixer'
import { type LeaderMessage, type MaskRefusal, masksPerSeat, type OfType } from '@sotto/protocol'
import type { MaskStore } from './mask-store.ts'

export type UpdateHeader = Omit<OfType<LeaderMessage, 'masks-begin'>, 'type'>

/** An upload in progress: new masks of one kind for some seats. None is used until all have arrived. */
export class MaskUpdate {
  readonly header: UpdateHeader
  /** By seat. A seat that leaves is removed, and the rest of its masks are skipped as they arrive. */
  readonly masks: Map<number, Mask[]>
  readonly #store: MaskStore
  readonly #perSeat: number
  readonly #buffer: Uint8Array
  #offset = 0

  constructor(header: UpdateHeader, present: ReadonlySet<number>, store: MaskStore) {
    this.header = header
    this.masks = new Map(header.seats.filter((seat) => present.has(seat)).map((seat) => [seat, []]))
    this.#store = store
    this.#perSeat = masksPerSeat(header.kind, header.roomSlots)
    this.#buffer = new Uint8Array(store.wireBytes(header.kind))
  }

  get complete(): boolean {
    return this.#offset === this.header.seats.length * this.#perSeat * this.#buffer.length
  }

  /** Discards a partly received mask, and returns the number of complete ones. */
  resume(): number {
    const count = Math.floor(this.#offset / this.#buffer.length)
    this.#offset = count * this.#buffer.length
    return count
  }

  append(offset: number, piece: Uint8Array): MaskRefusal | undefined {
    const wireBytes = this.#buffer.length
    const within = offset % wireBytes
    if (offset !== this.#offset || this.complete || within + piece.length > wireBytes) return 'size'
    this.#buffer.set(piece, within)
    this.#offset += piece.length

    const seat = this.header.seats[Math.floor(offset / wireBytes / this.#perSeat)]!
    const masks = this.masks.get(seat)
    if (within + piece.length < wireBytes || !masks) return undefined
    const mask = this.#store.load(this.header.kind, this.#buffer, seat)
    if (typeof mask === 'string') return mask
    masks.push(mask)
    return undefined
  }

  /** Puts each seat's room masks in order of rooms. Returns false unless there is a shift for each seat. */
  shift(shifts: Uint8Array): boolean {
    const { seats, kind } = this.header
    if (kind !== 'rooms' || shifts.length !== seats.length) return false
    for (const [i, seat] of seats.entries()) {
      const masks = this.masks.get(seat)
      masks?.push(...masks.splice(0, shifts[i]! % this.header.roomSlots))
    }
    return true
  }

  remove(seat: number): void {
    this.#store.free(this.masks.get(seat))
    this.masks.delete(seat)
  }

  discard(): void {
    for (const seat of this.masks.keys()) this.remove(seat)
  }
}
