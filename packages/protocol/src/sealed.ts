// What clients seal for each other. The server relays these, and knows only their sizes.
import { z } from 'zod'
import { Charter } from './charter.ts'
import { bytes, u32 } from './encoding.ts'
import { Endorsement, SessionId, Signature, SigningKey } from './identity.ts'
import { LEDGER_PAGE_BYTES } from './ledger.ts'
import { Card } from './lines.ts'
import { MemberId, RoomNumber, ROW_BYTES } from './rows.ts'
import { ChatText, Name, RoomName } from './text.ts'

/** Random, from the message's writer. */
const ChatId = z.string().regex(/^[0-9a-f]{16}$/)

/** A request to join, sealed under the invite secret. */
export const Knock = z.object({
  name: Name,
  bot: z.boolean(),
  signingKey: SigningKey,
  /** X25519 + ML-KEM-768, fresh for each knock. */
  hpkeKey: bytes(1216),
  signature: Signature,
  /** It is outside the signature, which leaders of revision 0 must still be able to check. */
  revision: u32.optional(),
})
export type Knock = z.infer<typeof Knock>
export const KNOCK_BYTES = 1792

/** An admission, sealed to the knock's HPKE key. */
export const Welcome = z.object({
  session: SessionId,
  charter: Charter,
  endorsement: Endorsement,
  member: MemberId,
  /** Shared by the leader and this one person. */
  pairKey: bytes(32),
  /** The last snapshot before this welcome. None up to it will be accepted. */
  counter: u32,
})
export type Welcome = z.infer<typeof Welcome>
export const WELCOME_BYTES = 1152

/** An epoch's secrets, sealed under the pair key. */
export const EpochKeys = z.object({
  epoch: u32.min(1),
  /** The homomorphic secret key, in its suite's form. */
  audioKey: bytes(1, 4096),
  /** Keys the check words, and together with the audio key, the snapshots. */
  seed: bytes(32),
})
export type EpochKeys = z.infer<typeof EpochKeys>

export const CHAT_PIECE_BYTES = 320

/** Part of a chat message's UTF-8. With no room, it is for everyone. */
export const ChatPiece = z.object({
  id: ChatId,
  room: RoomNumber.optional(),
  index: u32,
  last: z.boolean(),
  bytes: bytes(1, CHAT_PIECE_BYTES),
})
export type ChatPiece = z.infer<typeof ChatPiece>

/** From each member to the leader, twice a second, sealed under the pair key. */
export const Status = z.object({
  counter: u32,
  muted: z.boolean(),
  /** Each raising has a new number, so that the host can lower one and not the next. Zero is down. */
  hand: u32,
  help: u32,
  chat: ChatPiece.optional(),
  /** While lines are on. There is no room for it beside chat. */
  card: Card.optional(),
})
export type Status = z.infer<typeof Status>
export const STATUS_BYTES = 512

/** What is too long to repeat in every snapshot. Notes fill the space that the rows leave. */
export const Note = z.discriminatedUnion('type', [
  z.object({ type: z.literal('name'), member: MemberId, name: Name, card: Card.optional() }),
  z.object({ type: z.literal('room'), room: RoomNumber, name: RoomName }),
  z.object({ type: z.literal('charter'), charter: Charter }),
  /** For someone who may have to take over. */
  z.object({ type: z.literal('ledger-key'), member: MemberId, body: bytes(1, 128) }),
  z.object({ type: z.literal('chat'), id: ChatId, member: MemberId, text: ChatText }),
  /** A room's chat is sealed again, under a key that only the people in it are sent. */
  z.object({ type: z.literal('room-key'), room: RoomNumber, member: MemberId, body: bytes(1, 128) }),
  z.object({
    type: z.literal('room-chat'),
    room: RoomNumber,
    id: ChatId,
    member: MemberId,
    body: bytes(1, 4096),
  }),
  /** Its writer was no longer in the room that it was for. */
  z.object({ type: z.literal('chat-refused'), id: ChatId, member: MemberId }),
])
export type Note = z.infer<typeof Note>

/** From the leader to everyone, twice a second, signed, and sealed under the epoch's snapshot key. */
export const Snapshot = z.object({
  counter: u32,
  /** The tick from which frames use this snapshot's epoch, once the leader has chosen it. */
  startsAt: u32.optional(),
  /** How many breakout rooms are open, and when they close by themselves. */
  rooms: RoomNumber,
  secondsLeft: u32.optional(),
  /** Whether private lines are on. */
  lines: z.boolean().optional(),
  rows: bytes(0, 0xffff * ROW_BYTES),
  notes: z.array(Note),
  ledger: bytes(LEDGER_PAGE_BYTES).optional(),
})
export type Snapshot = z.infer<typeof Snapshot>

/** The room for notes in every snapshot. */
export const NOTES_BYTES = 3840

/** A snapshot's size on the wire. It follows the head count alone, in steps of 256 people. */
export function snapshotBytes(people: number): number {
  const envelope = 256
  return envelope + NOTES_BYTES + LEDGER_PAGE_BYTES + ROW_BYTES * 256 * Math.max(1, Math.ceil(people / 256))
}
