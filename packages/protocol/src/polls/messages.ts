// The bulletin board: a log of posts that every member reads, and attachments that only some of them fetch.
// A client has at most one read, one write and one fetch outstanding on a board, so the server sets the pace.
import { z } from 'zod'
import { bytes, list, message, seat, u32 } from '../wire/encoding.ts'
import { BOARD_LIMITS, POLL_LIMITS } from './limits.ts'

export const Digest = bytes(32)
/** The SHA-256 of each. The server accepts a post only if it has all of them. */
export const Attachments = list(Digest, POLL_LIMITS.voters.most)

const Post = z.object({ body: bytes(1, BOARD_LIMITS.postBytes), attachments: Attachments })

/** With the server's word on which seat sent it. */
export const BoardPost = Post.extend({ seat })
export type BoardPost = z.infer<typeof BoardPost>

export const BoardId = bytes(16)
/** Names one server's copy of a board. After a restart, or on another node, the posts have another order. */
export const LogId = bytes(8)
export const AttachmentBatch = list(
  bytes(0, BOARD_LIMITS.attachmentBytes),
  BOARD_LIMITS.attachmentsPerMessage,
)

const board = BoardId

export const POLL_MESSAGES = {
  fromMember: [
    /** Asks for about `bytes` of posts. With `wait`, the answer comes only once there is one. */
    message('board-read', { board, log: LogId.optional(), from: u32, bytes: u32, wait: z.boolean() }),
    message('board-write', { board, items: AttachmentBatch, post: Post.optional() }),
    message('board-fetch', { board, digests: list(Digest, BOARD_LIMITS.attachmentsPerMessage) }),
  ],
  fromLeader: [
    /** Opens the board if it is new, and lets the seat write that many bytes on it. */
    message('board-allow', { seat, board, bytes: u32 }),
  ],
  fromServer: [
    /** It starts at the first post if the reader named another log. A `full` board takes no more, ever. */
    message('board-page', {
      board,
      log: LogId,
      posts: list(BoardPost, BOARD_LIMITS.postsPerPage),
      more: z.boolean(),
      full: z.boolean(),
    }),
    message('board-written', { board, accepted: z.boolean() }),
    /** Those of the requested attachments that the server has. */
    message('board-fetched', { board, items: AttachmentBatch }),
    message('board-missing', { board }),
  ],
} as const
