import { masksPerSeat } from '@sotto/protocol'
import type { UpdateHeader } from '../mixing/mask-update.ts'
import { nodeOf } from './messages.ts'

/** One update of masks, as it is dealt out to the nodes. Each gets an update of its own, with its own seats. */
export class MaskFanout {
  readonly header: UpdateHeader
  /** Those that have had all of it so far. */
  readonly nodes: Set<number>
  /** Once it is committed, those that have yet to say that they hold their part. */
  unready: Set<number> | undefined
  readonly #bytesPerSeat: number
  readonly #seats: Map<number, number[]>
  /** For each seat in turn, how many of its node's come before it. */
  readonly #ranks: number[]

  constructor(
    { epoch, kind, version, roomSlots, seats }: UpdateHeader,
    maskBytes: number,
    nodes: Iterable<number>,
  ) {
    this.header = { epoch, kind, version, roomSlots, seats }
    this.nodes = new Set(nodes)
    this.#bytesPerSeat = maskBytes * masksPerSeat(kind, roomSlots)
    this.#seats = new Map(seats.map((seat) => [nodeOf(seat), []]))
    this.#ranks = seats.map((seat) => this.#seats.get(nodeOf(seat))!.push(seat) - 1)
  }

  headerFor(node: number): UpdateHeader {
    return { ...this.header, seats: this.#seats.get(node) ?? [] }
  }

  /** Whose a piece is, and where it lies in that node's update. */
  locate(offset: number): { node: number; offset: number } {
    const index = Math.floor(offset / this.#bytesPerSeat)
    return {
      node: nodeOf(this.header.seats[index]!),
      offset: this.#ranks[index]! * this.#bytesPerSeat + (offset % this.#bytesPerSeat),
    }
  }
}
