import { z } from 'zod'
import { bytes, keyOf, message, u32 } from '../wire/encoding.ts'
import { LIMITS } from '../wire/limits.ts'
import { DIAL_BYTES, DIALS_PER_MESSAGE } from './dial.ts'
import { MAX_MAILBOXES, RetrievalMethod } from './rounds.ts'

/** FastPIR's rotation `keys` are uploaded once, and a `query` in every round. */
export const QueryPart = z.enum(['keys', 'query'])
export type QueryPart = z.infer<typeof QueryPart>

export const LINE_REFUSALS = {
  size: 'a piece of a query had the wrong size',
  range: 'a piece of a query was not a ciphertext',
  turn: 'a hello or a piece of a query came twice, late, or without being asked for',
  busy: 'the server has too little time to spare for them',
}
export const LineRefusal = keyOf(LINE_REFUSALS)
export type LineRefusal = z.infer<typeof LineRefusal>

const piece = { round: u32, part: QueryPart, index: u32 }

export const LINE_MESSAGES = {
  fromMember: [
    /** Asks for a mailbox for as long as lines are on, or gives it up. */
    message('line-subscribe', { on: z.boolean() }),
    message('line-dial', { body: bytes(DIAL_BYTES) }),
    message('line-query', { ...piece, body: bytes(1, LIMITS.frameBytes) }),
  ],
  fromLeader: [
    /** A `method` is used in place of the cheapest, for as long as it can serve that many mailboxes. */
    message('lines-set', { on: z.boolean(), method: RetrievalMethod.optional() }),
  ],
  fromServer: [
    /** Describes the next round as this one begins, and asks for a dial message. */
    message('line-round', { round: u32, method: RetrievalMethod, seats: bytes(4, 4 * MAX_MAILBOXES) }),
    /** Everyone's dial messages, concatenated. */
    message('line-dials', { dials: bytes(DIAL_BYTES, DIALS_PER_MESSAGE * DIAL_BYTES) }),
    message('line-query-request', piece),
    message('line-refused', { reason: LineRefusal }),
  ],
} as const
