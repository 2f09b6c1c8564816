import { type Frame, LIMITS, MAILBOX_BYTES } from '@sotto/protocol'
import type { FrameDrop } from '../../common/server-stats.ts'

/** One node's mailboxes for one subround, as it tells the others. */
export interface MailboxBatch {
  /** When the subround ended, counted from the meeting's tick 0. */
  endedAt: number
  seats: number[]
  packets: Uint8Array
}

/** A node that has sent no parcel for this long has no mailboxes. */
const FORGET_MS = 1000

/** What has been written, here and on other nodes, for the subrounds that are yet to be answered. */
export class MailboxStore {
  /** By the end of their subround, and then by seat. */
  readonly #packets = new Map<number, Map<number, Uint8Array>>()
  readonly #nodes = new Map<number, Pick<MailboxBatch, 'endedAt' | 'seats'>>()
  #closedAt = 0

  get seatsElsewhere(): number[] {
    return [...this.#nodes.values()].flatMap(({ seats }) => seats)
  }

  /** The seat is that of the connection, so nobody can name another's mailbox. */
  write(seat: number, { tick, body }: Frame, subroundMs: number): FrameDrop | void {
    const endsAt = (tick + 1) * subroundMs
    if (endsAt <= this.#closedAt) return 'late'
    if (endsAt > this.#closedAt + subroundMs + LIMITS.earlyMs) return 'early'
    const packets = this.#endingAt(endsAt)
    if (packets.has(seat)) return 'duplicate'
    packets.set(seat, body)
  }

  /** Call at each step. Nothing more is written for a subround that has ended. */
  close(at: number): void {
    this.#closedAt = at
    for (const endsAt of this.#packets.keys()) if (endsAt < at) this.#packets.delete(endsAt)
    for (const [node, { endedAt }] of this.#nodes) if (at - endedAt > FORGET_MS) this.#nodes.delete(node)
  }

  /** End to end. One that was not written holds zeros. */
  read(seats: Iterable<number>, endedAt: number): Uint8Array {
    const wanted = [...seats]
    const all = new Uint8Array(wanted.length * MAILBOX_BYTES)
    const packets = this.#packets.get(endedAt)
    wanted.forEach((seat, i) => all.set(packets?.get(seat) ?? [], i * MAILBOX_BYTES))
    return all
  }

  /** The parcel's seats must be that node's. */
  takeParcel(node: number, { endedAt, seats, packets }: MailboxBatch): FrameDrop | void {
    if (packets.length !== seats.length * MAILBOX_BYTES) return 'size'
    if (endedAt > this.#closedAt + LIMITS.earlyMs) return 'early'
    this.#nodes.set(node, { endedAt, seats })
    if (endedAt < this.#closedAt) return 'late'
    const written = this.#endingAt(endedAt)
    seats.forEach((seat, i) =>
      written.set(seat, packets.subarray(i * MAILBOX_BYTES, (i + 1) * MAILBOX_BYTES)),
    )
  }

  #endingAt(endsAt: number): Map<number, Uint8Array> {
    if (!this.#packets.has(endsAt)) this.#packets.set(endsAt, new Map())
    return this.#packets.get(endsAt)!
  }
}
