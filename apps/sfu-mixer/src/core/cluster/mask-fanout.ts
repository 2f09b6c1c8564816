import { masksPerSeat } from '@sotto/protocol'
import { nodeOf } from '../common/seat-numbers.ts'
import type { UpdateHeader } from '../mixing/mask-update.ts'

/** Splits one mask update among the nodes, so that each gets a smaller update for its own seats. */
export class MaskFanout {
  readonly header: UpdateHeader
  /** The followers that have been sent all of their part so far. */
  readonly nodes: Set<number>
  /** After the commit, the nodes that have yet to confirm that they hold their part. */
  awaited: Set<number> | undefined
  /** After the commit, the first tick at which the leader wants it applied. */
  notBefore = 0
  readonly #bytesPerSeat: number
  readonly #seats: Map<number, number[]>
  /** For each seat of the update, its index among the seats of the same node. */
  readonly #ranks: number[]

  constructor(update: UpdateHeader, maskBytes: number, nodes: Iterable<number>) {
    const { epoch, kind, version, roomSlots, seats } = update
    this.header = { epoch, kind, version, roomSlots, seats }
    this.nodes = new Set(nodes)
    this.#bytesPerSeat = maskBytes * masksPerSeat(kind, roomSlots)
    this.#seats = new Map(seats.map((seat) => [nodeOf(seat), []]))
    this.#ranks = seats.map((seat) => this.#seats.get(nodeOf(seat))!.push(seat) - 1)
  }

  headerFor(node: number): UpdateHeader {
    return { ...this.header, seats: this.#seats.get(node) ?? [] }
  }

  shiftsFor(node: number, shifts: Uint8Array | undefined): Uint8Array | undefined {
    return shifts?.filter((_, i) => nodeOf(this.header.seats[i]!) === node)
  }

  /** Maps an offset in the whole update to a node, and to the offset in that node's update. */
  locate(offset: number): { node: number; offset: number } {
    const index = Math.floor(offset / this.#bytesPerSeat)
    return {
      node: nodeOf(this.header.seats[index]!),
      offset: this.#ranks[index]! * this.#bytesPerSeat + (offset % this.#bytesPerSeat),
    }
  }
}
