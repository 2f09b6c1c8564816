import { z } from 'zod'
import { viewOf } from '../wire/encoding.ts'
import { SIDE_FRAME_BODY_BYTES } from '../wire/frames.ts'
import { SERVER_LIMITS } from '../wire/limits.ts'

/** How a client gets one mailbox without saying which. */
export const RetrievalMethod = z.enum(['all', 'packed', 'fastpir'])
export type RetrievalMethod = z.infer<typeof RetrievalMethod>

export const MAILBOX_BYTES = SIDE_FRAME_BODY_BYTES
export const MAX_MAILBOXES = SERVER_LIMITS.people.most
export const LINE_SAMPLE_RATE = 16_000

/** Everything about lines happens at a multiple of this, counted from the meeting's tick 0. */
export const LINE_STEP_MS = 80

/** FastPIR's answer costs tens of milliseconds, so its mailboxes hold three times as long a stretch of sound. */
export function subroundMsOf(method: RetrievalMethod): number {
  return method === 'fastpir' ? 3 * LINE_STEP_MS : LINE_STEP_MS
}

export const MIN_ROUND_MS = 1920
const ROUND = { maxMs: 30_720, baseMailboxes: 150 }

/** Hellos and queries grow with the mailboxes. A round doubles when they do, so that their rate stays the same. */
export function roundMsOf(mailboxes: number): number {
  const doublings = Math.max(0, Math.ceil(Math.log2(mailboxes / ROUND.baseMailboxes)))
  return Math.min(ROUND.maxMs, MIN_ROUND_MS * 2 ** doublings)
}

/** The time for each hello, when rounds of this length have as many mailboxes as they can. */
export function dialIntervalMs(mailboxes: number): number {
  return Math.min(MIN_ROUND_MS / ROUND.baseMailboxes, ROUND.maxMs / mailboxes)
}

/** Mailbox i of a round belongs to the ith seat. */
export function packSeats(seats: readonly number[]): Uint8Array {
  const packed = new Uint8Array(4 * seats.length)
  seats.forEach((seat, i) => viewOf(packed).setUint32(4 * i, seat))
  return packed
}

export function unpackSeats(packed: Uint8Array): number[] {
  const view = viewOf(packed)
  return Array.from({ length: packed.length >> 2 }, (_, i) => view.getUint32(4 * i))
}
