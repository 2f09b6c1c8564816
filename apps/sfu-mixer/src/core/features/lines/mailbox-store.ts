import { bytes, type Frame, LIMITS, list, MAILBOX_BYTES, MAX_MAILBOXES, message, u32 } from '@sotto/protocol'
import { z } from 'zod'
import type { FrameDrop } from '../../common/server-stats.ts'

/** A node that has sent no batch for this long is taken to have no mailboxes. */
const FORGET_MS = 1000

/** One node's mailboxes for one subround. `endedAt` is in milliseconds since the meeting's tick 0. */
export const MailboxBatch = message('mailboxes', {
  endedAt: z.int().min(0),
  seats: list(u32, MAX_MAILBOXES),
  packets: bytes(0, 2 ** 20),
})
type MailboxBatch = z.infer<typeof MailboxBatch>

/** Holds what each seat, here or on another node, has written for the subrounds yet to be answered. */
export class MailboxStore {
  /** By the end time of the subround, and then by seat. */
  readonly #packets = new Map<number, Map<number, Uint8Array>>()
  readonly #nodes = new Map<number, Pick<MailboxBatch, 'endedAt' | 'seats'>>()
  #closedAt = 0

  get seatsElsewhere(): number[] {
    return [...this.#nodes.values()].flatMap(({ seats }) => seats)
  }

  /** The seat comes from the connection and not the frame, so nobody can write to another's mailbox. */
  write(seat: number, { tick, body }: Frame, subroundMs: number): FrameDrop | void {
    const endsAt = (tick + 1) * subroundMs
    if (endsAt <= this.#closedAt) return 'late'
    if (endsAt > this.#closedAt + subroundMs + LIMITS.earlyMs) return 'early'
    const packets = this.#endingAt(endsAt)
    if (packets.has(seat)) return 'duplicate'
    packets.set(seat, body)
  }

  /** Call this at each step. Subrounds that have ended by `at` accept no more writes. */
  close(at: number): void {
    this.#closedAt = at
    for (const endsAt of this.#packets.keys()) if (endsAt < at) this.#packets.delete(endsAt)
    for (const [node, { endedAt }] of this.#nodes) if (at - endedAt > FORGET_MS) this.#nodes.delete(node)
  }

  /** Concatenates those seats' mailboxes. One that was not written holds zeros. */
  read(seats: Iterable<number>, endedAt: number): Uint8Array {
    const wanted = [...seats]
    const all = new Uint8Array(wanted.length * MAILBOX_BYTES)
    const packets = this.#packets.get(endedAt)
    wanted.forEach((seat, i) => all.set(packets?.get(seat) ?? [], i * MAILBOX_BYTES))
    return all
  }

  /** The caller has checked that the batch's seats belong to that node. */
  addBatch(node: number, { endedAt, seats, packets }: MailboxBatch): FrameDrop | void {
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
