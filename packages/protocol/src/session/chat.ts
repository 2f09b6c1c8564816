// Chat goes to the leader in statuses, and from the leader in snapshots.
import { z } from 'zod'
import { bytes, u32 } from '../wire/encoding.ts'
import { LIMITS } from '../wire/limits.ts'
import { ChatText, singleLineText } from '../wire/text.ts'
import { MemberId, RoomNumber } from './roster.ts'

/** Chosen at random by the message's writer. */
export const ChatId = z.string().regex(/^[0-9a-f]{16}$/)

export const CHAT_PIECE_BYTES = 304
/** The longest text, padded and sealed for one person. A UTF-16 unit takes at most three bytes. */
export const CHAT_CONTENT_BYTES = 3 * LIMITS.chatLength + 128

/** Part of a message. Without `room` or `to`, it is for everyone. */
export const ChatPiece = z.object({
  id: ChatId,
  room: RoomNumber.optional(),
  /** The content is sealed for this member alone. */
  to: MemberId.optional(),
  /** The content is a packed `FileCard`. Otherwise it is UTF-8. */
  file: z.boolean().optional(),
  /** The counter of the snapshot that the writer saw. Only the people in it may read the message. */
  shownBy: u32,
  index: u32,
  last: z.boolean(),
  bytes: bytes(1, CHAT_PIECE_BYTES),
})
export type ChatPiece = z.infer<typeof ChatPiece>

/** What opens a shared file. Its `id` is the SHA-256 of the ciphertext. */
export const FileCard = z.object({
  name: singleLineText(LIMITS.fileNameLength),
  size: u32.max(LIMITS.fileBytes),
  id: bytes(32),
  key: bytes(32),
})
export type FileCard = z.infer<typeof FileCard>

/** A whole message, as the leader seals it for its readers. The text of a file is its name. */
export const ChatBody = z.object({
  member: MemberId,
  room: RoomNumber.optional(),
  text: ChatText,
  file: FileCard.optional(),
})
export type ChatBody = z.infer<typeof ChatBody>

/** What the leader tells one member in a snapshot, under their pair key. */
export const PersonalNote = z.discriminatedUnion('type', [
  /** A message that was written for them, and that a lost connection may have kept from them. */
  z.object({ type: z.literal('chat'), id: ChatId, body: ChatBody }),
  z.object({ type: z.literal('direct'), id: ChatId, member: MemberId, sealed: bytes(1, CHAT_CONTENT_BYTES) }),
  /** Something was written while they were not on the roster. */
  z.object({ type: z.literal('missed') }),
  /** That batch has been carried out, but for any orders that were refused for these reasons, in English. */
  z.object({ type: z.literal('orders'), number: u32, refusals: z.array(z.string().max(200)).max(16) }),
])
export type PersonalNote = z.infer<typeof PersonalNote>
