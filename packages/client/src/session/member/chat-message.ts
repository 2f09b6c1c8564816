import { CalendarDate, ChatId, LIMITS, list, MemberId, RoomNumber, u32 } from '@sotto/protocol'
import { z } from 'zod'
import { hexString } from '../leader-state.ts'

export const SharedFile = z.object({ name: z.string(), size: u32, id: hexString(32), key: hexString(32) })
export type SharedFile = z.infer<typeof SharedFile>

export const ChatMessage = z.object({
  key: z.string(),
  /** Its writer, and their name at the time. */
  member: MemberId,
  name: z.string(),
  mine: z.boolean(),
  /** For a file, its name. */
  text: z.string(),
  /** The name of the room that it was for, or of the one person. With neither, it was for everyone. */
  room: z.string().optional(),
  to: z.string().optional(),
  file: SharedFile.optional(),
  /** When it was written or received, in milliseconds since 1970. */
  date: CalendarDate,
  /** `refused` means that it was not sent, because those who would read it had changed. */
  state: z.enum(['sending', 'sent', 'refused']),
})
export type ChatMessage = z.infer<typeof ChatMessage>

/** A message that had not gone when its writer's tab was reloaded. */
export const UnsentMessage = z.object({
  id: ChatId,
  message: ChatMessage,
  room: RoomNumber.optional(),
  to: z.object({ member: MemberId, key: hexString(32) }).optional(),
  names: z.array(z.tuple([MemberId, z.string()])),
})
export type UnsentMessage = z.infer<typeof UnsentMessage>

/** What a reload must not lose. It holds the chat in the clear. */
export const Conversation = z.object({
  version: z.literal(1),
  /** The session of the last snapshot. */
  session: hexString(16).optional(),
  hand: z.boolean(),
  help: z.boolean(),
  history: list(ChatMessage, LIMITS.chatHistory),
  outbox: list(UnsentMessage, LIMITS.chatOutbox),
})
export type Conversation = z.infer<typeof Conversation>
