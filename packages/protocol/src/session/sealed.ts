// What clients seal for each other with authenticated encryption. The server sees only their padded sizes.
import { z } from 'zod'
import { bytes, u32 } from '../wire/encoding.ts'
import { LIMITS } from '../wire/limits.ts'
import { Part } from '../wire/parts.ts'
import { DisplayName, RoomName } from '../wire/text.ts'
import { LogicalClock, Membership, Removal, Ticket } from './attestations.ts'
import { Charter } from './charter.ts'
import { ChatId, ChatPiece } from './chat.ts'
import { Pass } from './documents.ts'
import { HandoverOffer } from './handover.ts'
import { Endorsement, HpkeKey, SessionId, Signature, SigningKey } from './identity.ts'
import { ENTRY_RULES_BYTES, LEADER_STATE_PAGE_BYTES } from './leader-state.ts'
import { OrderBatch } from './orders.ts'
import { MemberId, RoomNumber, ROSTER_ENTRY_BYTES } from './roster.ts'

/** An X25519 public key, to which messages for one person are sealed. */
const MessageKey = bytes(32)

/** A request to join, sealed under the invite secret. */
export const Knock = z.object({
  name: DisplayName,
  bot: z.boolean(),
  signingKey: SigningKey,
  messageKey: MessageKey.optional(),
  /** From a personal link. */
  pass: Pass.optional(),
  /** New for each knock. */
  hpkeKey: HpkeKey,
  /** Only someone who has been in the meeting before has the next three. */
  charter: Charter.optional(),
  membership: Membership.optional(),
  offer: HandoverOffer.optional(),
  signature: Signature,
})
export type Knock = z.infer<typeof Knock>
export const KNOCK_BYTES = 2944

/** An admission, sealed to the knock's HPKE key. */
export const Welcome = z.object({
  session: SessionId,
  charter: Charter,
  endorsement: Endorsement,
  member: MemberId,
  /** Shared by the leader and this one person. */
  pairKey: bytes(32),
  /** The counter of the last snapshot before this welcome. The member accepts only later ones. */
  counter: u32,
  membership: Membership,
  ticket: Ticket,
})
export type Welcome = z.infer<typeof Welcome>
export const WELCOME_BYTES = 1536

/** The places for senders in a sealed room. The first is the leader's, for speaking to all rooms. */
export const PLACES = 252
export const ALL_ROOMS_PLACE = 0

/** One member's keys for pads, in one generation. */
export const RoomKeys = z.object({
  allRoomsKey: bytes(32),
  /** Whether this member may use the place for all rooms. */
  leads: z.boolean(),
  /** Absent in a main room that is not sealed. */
  roomKey: bytes(32).optional(),
  /** Absent for someone who only listens. */
  place: z
    .int()
    .min(ALL_ROOMS_PLACE + 1)
    .max(PLACES - 1)
    .optional(),
})
export type RoomKeys = z.infer<typeof RoomKeys>

export const EpochKeys = z.object({
  /** Names this key in frames and masks. The server can influence it, so never order keys by it. */
  epoch: u32.min(1),
  /** The homomorphic secret key, in its suite's format. */
  audioKey: bytes(1, 4096),
  /** Keys the check words. */
  seed: bytes(32),
  /** The leader's own count of this session's keys. This is what orders them. */
  generation: u32,
  /** How many could come to send under these keys, which decides how precise their frames must be. */
  senders: u32,
  /** Absent in a suite with no pads. */
  rooms: RoomKeys.optional(),
})
export type EpochKeys = z.infer<typeof EpochKeys>

/** A generation's secrets and its epoch's, sealed under the pair key. */
export const KeyDelivery = EpochKeys.extend({
  /** Keys the snapshots, together with the audio key. */
  secret: bytes(32),
  /** The chat's ratchet, from the next snapshot on. */
  chat: z.object({ counter: u32, key: bytes(32) }),
})
export type KeyDelivery = z.infer<typeof KeyDelivery>

/** Signed public keys that a member publishes through the leader, so that others can write to them. */
export const KeyBundle = z.object({ key: SigningKey, hpkeKey: bytes(32), signature: Signature })
export type KeyBundle = z.infer<typeof KeyBundle>

/** Sent by each member to the leader twice a second, sealed under the pair key. */
export const Status = z.object({
  counter: u32,
  muted: z.boolean(),
  /** Zero is down. Each raising has a new number, so that lowering one does not lower the next. */
  hand: u32,
  help: u32,
  /** The counter of the last snapshot that they have read since their welcome. */
  seen: u32.optional(),
  /** A status has room for one of three: `orders`, `chat`, or the features' fields that follow. */
  orders: OrderBatch.optional(),
  chat: ChatPiece.optional(),
  keyBundle: KeyBundle.optional(),
  /** The start of an open poll's id, and how many of this member's ballots are not blank. Only a show of hands has `hands`. */
  poll: z.object({ id: bytes(8), voted: u32, hands: bytes(0, 128).optional() }).optional(),
})
export type Status = z.infer<typeof Status>
export const STATUS_BYTES = 512

/** What is too long to repeat in every snapshot. Notes take turns in a fixed space. */
export const SnapshotNote = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('name'),
    member: MemberId,
    name: DisplayName,
    /** The name in their knock, if they have been renamed. */
    joinedAs: DisplayName.optional(),
    messageKey: MessageKey.optional(),
    keyBundle: KeyBundle.optional(),
  }),
  z.object({ type: z.literal('room'), room: RoomNumber, name: RoomName }),
  z.object({ type: z.literal('charter'), charter: Charter }),
  /** The key to the leader state's pages, sealed for one member who may have to take over. */
  z.object({ type: z.literal('leader-state-key'), member: MemberId, body: bytes(1, 128) }),
  /** Only its readers can tell who wrote it, and in which room. */
  z.object({ type: z.literal('chat'), id: ChatId, shownBy: u32, body: bytes(1, 4096) }),
  /** The key of that member's room. Sent when its people change, whether or not anybody writes. */
  z.object({ type: z.literal('room-key'), member: MemberId.optional(), body: bytes(1, 128) }),
  /** The message could no longer be delivered to just the people whom it was written for. */
  z.object({ type: z.literal('chat-refused'), id: ChatId }),
  /** A `PersonalNote`, which every member tries to open. `id` tells a writer that their message has gone. */
  z.object({ type: z.literal('personal'), id: ChatId.optional(), body: bytes(1, 4096) }),
  /** Part of a `Post`. For one room, the part is sealed under that room's key. */
  z.object({ type: z.literal('post'), part: Part }),
  z.object({ type: z.literal('room-post'), body: bytes(1, 1024) }),
  /** A person's or a room's name, which only one room may know. See `sealedRooms`. */
  z.object({ type: z.literal('room-note'), body: bytes(1, 1024) }),
  /** Part of a note that is larger than the space left for notes. */
  z.object({ type: z.literal('part'), part: Part }),
])
export type SnapshotNote = z.infer<typeof SnapshotNote>

/** `queue` has the raised hands in order. `speaker` has been called, and has had `secondsUsed`. */
export const SpeakersSnapshot = z.object({
  queue: z.array(MemberId).max(LIMITS.speakersListed),
  speaker: MemberId.optional(),
  secondsUsed: u32.optional(),
  /** The host's mute comes back when the turn ends. */
  wasMuted: z.boolean().optional(),
  limitSeconds: u32.max(LIMITS.speakingSeconds).optional(),
})
export type SpeakersSnapshot = z.infer<typeof SpeakersSnapshot>

export const REMOVALS_PER_SNAPSHOT = 3
export const NAMED_KEY_HOLDERS = 8
export const NOTES_BYTES = 3712

/** The meeting's state. The leader signs one twice a second, and seals it under the newest generation's key. */
export const Snapshot = z.object({
  counter: u32,
  /** The clock of this state, and that of the state from which this leader started. */
  clock: LogicalClock,
  base: LogicalClock,
  /** The tick from which frames use this snapshot's generation, once the leader has chosen it. */
  startsAt: u32.optional(),
  /** How many breakout rooms are in use, whether they are to stay open, and when their timer closes them. */
  rooms: RoomNumber,
  roomsOpen: z.boolean().optional(),
  secondsLeft: u32.optional(),
  /** This leader has moved somebody, or opened or closed the rooms. */
  rearranged: z.boolean().optional(),
  lines: z.boolean().optional(),
  /** The poll that is running, and the key to its board. `hands` takes its space from the notes. */
  poll: z.object({ id: bytes(32), key: bytes(32), hands: bytes(0, 512).optional() }).optional(),
  /** The next five take their space from the notes too. */
  speakers: SpeakersSnapshot.optional(),
  /** The ids of the posts that are up. */
  posts: z.array(u32).max(64).optional(),
  /** The member who is asked to take over the lead. */
  successor: MemberId.optional(),
  privateRooms: z.boolean().optional(),
  /** While guests see only their own room, the roster has no rooms, and this has them for those who may know. */
  sealedRooms: bytes(0, NOTES_BYTES).optional(),
  /** People whose `nextRoom` differs from their `room` may be moved before the next snapshot. */
  movesDue: z.boolean().optional(),
  /** The first generation that nobody who has left holds, and the first that nobody who was removed holds. */
  safeFrom: z.object({ departure: u32, removal: u32 }),
  /** The leader is leaving on purpose, so no more snapshots are to be expected. */
  leaving: z.boolean().optional(),
  /** People who hold these keys but are not on the roster. */
  absentKeyHolders: z.object({ count: u32, members: z.array(MemberId).max(NAMED_KEY_HOLDERS) }),
  /** The latest removals, and one of the older ones in turn. */
  removals: z.array(Removal).max(REMOVALS_PER_SNAPSHOT),
  /** Sealed `EntryRules`, and the version of the charter that selects their key. */
  entryRules: z.object({ version: z.int().min(0), body: bytes(ENTRY_RULES_BYTES) }).optional(),
  roster: bytes(0, 0xffff * ROSTER_ENTRY_BYTES),
  notes: z.array(SnapshotNote),
  leaderState: bytes(LEADER_STATE_PAGE_BYTES).optional(),
})
export type Snapshot = z.infer<typeof Snapshot>

/** A snapshot's padded size. It depends only on the number of people, rounded up to a multiple of 32. */
export function snapshotBytes(people: number): number {
  const smallFields = 1232
  const roster = ROSTER_ENTRY_BYTES * 32 * Math.max(1, Math.ceil(people / 32))
  return smallFields + ENTRY_RULES_BYTES + NOTES_BYTES + LEADER_STATE_PAGE_BYTES + roster
}
