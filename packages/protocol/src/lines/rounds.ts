// A client sends one query a round. In each of its subrounds it writes its own mailbox, and gets the query's answer.
import { z } from 'zod'
import { viewOf } from '../wire/encoding.ts'
import { SIDE_FRAME_BODY_BYTES } from '../wire/frames.ts'
import { SERVER_LIMITS } from '../wire/limits.ts'

/** How a client fetches one mailbox without revealing which: by fetching all, or by PIR. */
export const RetrievalMethod = z.enum(['all', 'packed', 'fastpir'])
export type RetrievalMethod = z.infer<typeof RetrievalMethod>

export const MAILBOX_BYTES = SIDE_FRAME_BODY_BYTES
export const MAX_MAILBOXES = SERVER_LIMITS.people.most
export const LINE_SAMPLE_RATE = 16_000

/** Everything about lines happens at a multiple of this time after the meeting's tick 0. */
export const LINE_STEP_MS = 80

/** A FastPIR answer takes tens of milliseconds, so its mailboxes hold three times as much audio. */
export function subroundMsOf(method: RetrievalMethod): number {
  return method === 'fastpir' ? 3 * LINE_STEP_MS : LINE_STEP_MS
}

export const MIN_ROUND_MS = 1920
const ROUND = { maxMs: 30_720, baseMailboxes: 150 }

/** Dial and query traffic grows with the mailboxes. Rounds double with them, to keep its rate the same. */
export function roundMsOf(mailboxes: number): number {
  const doublings = Math.max(0, Math.ceil(Math.log2(mailboxes / ROUND.baseMailboxes)))
  return Math.min(ROUND.maxMs, MIN_ROUND_MS * 2 ** doublings)
}

/** The time between two dial messages, when a round has as many mailboxes as its length allows. */
export function dialIntervalMs(mailboxes: number): number {
  return Math.min(MIN_ROUND_MS / ROUND.baseMailboxes, ROUND.maxMs / mailboxes)
}

/** Mailbox i of a round belongs to seat i of this list. */
export function packSeats(seats: readonly number[]): Uint8Array {
  const packed = new Uint8Array(4 * seats.length)
  seats.forEach((seat, i) => viewOf(packed).setUint32(4 * i, seat))
  return packed
}

export function unpackSeats(packed: Uint8Array): number[] {
  const view = viewOf(packed)
  return Array.from({ length: packed.length >> 2 }, (_, i) => view.getUint32(4 * i))
}
