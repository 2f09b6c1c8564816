import type { ClientMessage, ServerMessage } from '@sotto/protocol'
import { filled, type MessageBodies } from '../../samples.ts'

const [seat, board, log] = [2, filled(16), filled(8)]
const post = { body: filled(96), attachments: [filled(32)] }

export const POLL_MESSAGES = {
  client: {
    'board-read': { board, log, from: 0, bytes: 1000, wait: true },
    'board-write': { board, items: [filled(40)], post },
    'board-fetch': { board, digests: [filled(32)] },
    'board-allow': { seat, board, bytes: 1000 },
  } satisfies Partial<MessageBodies<ClientMessage>>,
  server: {
    'board-page': { board, log, posts: [{ seat, ...post }], more: false, full: false },
    'board-written': { board, accepted: true },
    'board-fetched': { board, items: [filled(40)] },
    'board-missing': { board },
  } satisfies Partial<MessageBodies<ServerMessage>>,
}
