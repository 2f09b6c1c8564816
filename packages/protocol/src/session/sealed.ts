// What clients seal for each other. The server relays these, and knows only their sizes.
import { z } from 'zod'
import { bytes, u32 } from '../wire/encoding.ts'
import { ChatText, DisplayName, RoomName } from '../wire/text.ts'
import { LogicalClock, Membership, Removal, Ticket } from './attestations.ts'
import { Charter } from './charter.ts'
import { HandoverOffer } from './handover.ts'
import { Endorsement, HpkeKey, SessionId, Signature, SigningKey } from './identity.ts'
import { ENTRY_RULES_BYTES, LEADER_STATE_PAGE_BYTES } from './leader-state.ts'
import { MemberId, RoomNumber, ROSTER_ENTRY_BYTES } from './roster.ts'

/** Random, from the message's writer. */
const ChatId = z.string().regex(/^[0-9a-f]{16}$/)

/** A request to join, sealed under the invite secret. */
export const Knock = z.object({
  name: DisplayName,
  bot: z.boolean(),
  signingKey: SigningKey,
  /** X25519 + ML-KEM-768, fresh for each knock. */
  hpkeKey: HpkeKey,
  /** The rest comes from someone who has been in before. */
  charter: Charter.optional(),
  membership: Membership.optional(),
  offer: HandoverOffer.optional(),
  signature: Signature,
})
export type Knock = z.infer<typeof Knock>
export const KNOCK_BYTES = 2816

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
  membership: Membership,
  ticket: Ticket,
})
export type Welcome = z.infer<typeof Welcome>
export const WELCOME_BYTES = 1536

export const EpochKeys = z.object({
  /** What frames and the mixer call this key. The server has a say in it, so it orders nothing. */
  epoch: u32.min(1),
  /** The homomorphic secret key, in its suite's form. */
  audioKey: bytes(1, 4096),
  /** Keys the check words, and together with the audio key, the snapshots. */
  seed: bytes(32),
})
export type EpochKeys = z.infer<typeof EpochKeys>

/** An epoch's secrets, sealed under the pair key. */
export const KeyDelivery = EpochKeys.extend({
  /** The leader's own count of this session's keys. */
  generation: u32,
  /** The chat's ratchet, from the next snapshot on. */
  chat: z.object({ counter: u32, key: bytes(32) }),
})
export type KeyDelivery = z.infer<typeof KeyDelivery>

export const CHAT_PIECE_BYTES = 320

/** Part of a chat message's UTF-8. With no room, it is for everyone. */
export const ChatPiece = z.object({
  id: ChatId,
  room: RoomNumber.optional(),
  /** The snapshot whose people may read it. */
  shownBy: u32,
  index: u32,
  last: z.boolean(),
  bytes: bytes(1, CHAT_PIECE_BYTES),
})
export type ChatPiece = z.infer<typeof ChatPiece>

/** A whole message, as the leader seals it for its readers. */
export const ChatBody = z.object({ member: MemberId, room: RoomNumber.optional(), text: ChatText })
export type ChatBody = z.infer<typeof ChatBody>

/** Signed public keys that a member publishes through the leader, so that others can write to them. */
export const KeyBundle = z.object({ key: SigningKey, hpkeKey: bytes(32), signature: Signature })
export type KeyBundle = z.infer<typeof KeyBundle>

/** From each member to the leader, twice a second, sealed under the pair key. */
export const Status = z.object({
  counter: u32,
  muted: z.boolean(),
  /** Each raising has a new number, so that the host can lower one and not the next. Zero is down. */
  hand: u32,
  help: u32,
  chat: ChatPiece.optional(),
  /** While lines are on. There is no room for it beside chat. */
  keyBundle: KeyBundle.optional(),
})
export type Status = z.infer<typeof Status>
export const STATUS_BYTES = 512

/** What is too long to repeat in every snapshot. Notes fill the space that the rows leave. */
export const SnapshotNote = z.discriminatedUnion('type', [
  z.object({ type: z.literal('name'), member: MemberId, name: DisplayName, keyBundle: KeyBundle.optional() }),
  z.object({ type: z.literal('room'), room: RoomNumber, name: RoomName }),
  z.object({ type: z.literal('charter'), charter: Charter }),
  /** For someone who may have to take over. */
  z.object({ type: z.literal('leader-state-key'), member: MemberId, body: bytes(1, 128) }),
  /** Only its readers can tell who wrote it, and in which room. */
  z.object({ type: z.literal('chat'), id: ChatId, shownBy: u32, body: bytes(1, 4096) }),
  /** The key of that member's room. It is sent when the room's people change, whether or not anybody writes. */
  z.object({ type: z.literal('room-key'), member: MemberId, body: bytes(1, 128) }),
  /** It could no longer go to just those whom it was written for. */
  z.object({ type: z.literal('chat-refused'), id: ChatId }),
])
export type SnapshotNote = z.infer<typeof SnapshotNote>

export const REMOVALS_PER_SNAPSHOT = 3
export const NAMED_KEY_HOLDERS = 8

/** From the leader to everyone, twice a second, signed, and sealed under the epoch's snapshot key. */
export const Snapshot = z.object({
  counter: u32,
  /** This state's place in the order of all states, and that of the state which this leader began from. */
  clock: LogicalClock,
  base: LogicalClock,
  /** The tick from which frames use this snapshot's epoch, once the leader has chosen it. */
  startsAt: u32.optional(),
  /** How many breakout rooms are in use, whether they are to stay open, and when they close by themselves. */
  rooms: RoomNumber,
  roomsOpen: z.boolean().optional(),
  secondsLeft: u32.optional(),
  /** This leader has moved somebody, or opened or closed the rooms. */
  rearranged: z.boolean().optional(),
  /** Whether private lines are on. */
  lines: z.boolean().optional(),
  /** Those whose row names another room may be there before the next snapshot. */
  movesDue: z.boolean().optional(),
  /** Those who hold this epoch's key, and have no row. */
  absentKeyHolders: z.object({ count: u32, members: z.array(MemberId).max(NAMED_KEY_HOLDERS) }),
  /** The latest ones, and one of the others in turn. */
  removals: z.array(Removal).max(REMOVALS_PER_SNAPSHOT),
  /** A `DoorState`, and the version of the charter whose door key seals it. */
  entryRules: z.object({ version: z.int().min(0), body: bytes(ENTRY_RULES_BYTES) }).optional(),
  roster: bytes(0, 0xffff * ROSTER_ENTRY_BYTES),
  notes: z.array(SnapshotNote),
  leaderState: bytes(LEADER_STATE_PAGE_BYTES).optional(),
})
export type Snapshot = z.infer<typeof Snapshot>

/** The room for notes in every snapshot. */
export const NOTES_BYTES = 3840

/** A snapshot's size on the wire. It follows the head count alone, in steps of 256 people. */
export function snapshotBytes(people: number): number {
  const smallFields = 1088
  return (
    smallFields +
    ENTRY_RULES_BYTES +
    NOTES_BYTES +
    LEADER_STATE_PAGE_BYTES +
    ROSTER_ENTRY_BYTES * 256 * Math.max(1, Math.ceil(people / 256))
  )
}
