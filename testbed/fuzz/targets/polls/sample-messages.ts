import type { ClientMessage, ServerMessage } from '@sotto/protocol'
import { filled, type MessageBodies } from '../../samples.ts'

const seat = 2
const sealed = { body: filled(96) }

export const POLL_MESSAGES = {
  client: {
    'poll-reply': sealed,
    ballot: { voter: 0, ...sealed },
    'ballot-request': { voters: [0, 1] },
    'poll-key': { seat, ...sealed, replyBytes: 1000, ballots: 3 },
    'poll-broadcast': { seats: [seat], ...sealed },
    'ballot-box-open': { poll: filled(32), slots: 20, digests: [[0, filled(32)]] },
    'ballot-box-close': {},
    'ballot-box-drop': {},
  } satisfies Partial<MessageBodies<ClientMessage>>,
  server: {
    'poll-key': sealed,
    'poll-broadcast': sealed,
    ballot: { voter: 0, ...sealed },
    'ballot-refused': { reason: 'late' },
    'member-poll-reply': { seat, ...sealed },
    'ballot-box-total': { voters: [0, 1, 2], sum: filled(200) },
    'ballot-box-refused': {},
  } satisfies Partial<MessageBodies<ServerMessage>>,
}
