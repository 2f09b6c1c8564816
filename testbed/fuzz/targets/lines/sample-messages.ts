import { type ClientMessage, DIAL_BYTES, packSeats, type ServerMessage } from '@sotto/protocol'
import { filled, type MessageBodies } from '../../samples.ts'

const piece = { round: 1, part: 'query', index: 0 } as const

export const LINE_MESSAGES = {
  client: {
    'line-subscribe': { on: true },
    'line-dial': { body: filled(DIAL_BYTES) },
    'line-query': { ...piece, body: filled(200) },
    'lines-set': { on: true, method: 'packed' },
  } satisfies Partial<MessageBodies<ClientMessage>>,
  server: {
    'line-round': { round: 1, method: 'packed', seats: packSeats([1, 2]) },
    'line-dials': { dials: filled(2 * DIAL_BYTES) },
    'line-query-request': piece,
    'line-refused': { reason: 'turn' },
  } satisfies Partial<MessageBodies<ServerMessage>>,
}
