// What the nodes of a cluster send each other for private lines.
import { bytes, list, MAX_MAILBOXES, message, u32 } from '@sotto/protocol'
import { z } from 'zod'

export const FEATURE_NAME = 'lines'

/** One node's mailboxes for one subround. `endedAt` is in milliseconds since the meeting's tick 0. */
const MailboxBatch = message('mailboxes', {
  endedAt: z.int().min(0),
  seats: list(u32, MAX_MAILBOXES),
  packets: bytes(0, 2 ** 20),
})
export type MailboxBatch = z.infer<typeof MailboxBatch>

export const LineNodeMessage = z.discriminatedUnion('type', [
  MailboxBatch,
  message('dials', { dials: bytes(0, 2 ** 20) }),
])
export type LineNodeMessage = z.infer<typeof LineNodeMessage>
