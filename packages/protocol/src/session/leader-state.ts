// The wire form of the leader state: what a leader knows and members do not. Snapshots replicate it to the
// host and co-hosts, a page at a time, under a key that only they hold.
import { z } from 'zod'
import { bytes, u32 } from '../wire/encoding.ts'
import { LIMITS } from '../wire/limits.ts'
import { Part } from '../wire/parts.ts'
import { DisplayName, RoomName } from '../wire/text.ts'
import { Era } from './attestations.ts'
import { Documents, DocumentVersions, Pass } from './documents.ts'
import { Permit, SigningKey } from './identity.ts'
import { INVITE_SECRET_BYTES } from './invite.ts'
import { MemberId, RoomNumber } from './roster.ts'

/** A leader keeps a hash of each person's key and name in place of the name, to notice when it changes. */
export const NAME_HASH_BYTES = 16

const InviteSecrets = z.array(bytes(INVITE_SECRET_BYTES)).min(1).max(LIMITS.inviteLinks)

/** Someone in the waiting room. */
export const WaitingPerson = z.object({
  /** The argument for `admit` and `deny`. It counts up in the order of knocking. */
  ticket: u32,
  name: DisplayName,
  bot: z.boolean(),
  /** The room that they will be in, if they are admitted now. */
  room: RoomNumber,
  /** They were let in before, under another name. */
  renamed: z.boolean(),
  formerName: DisplayName.optional(),
  /** The name on the roll whose personal link they hold, and whether someone else has shown that link too. */
  invitedAs: DisplayName.optional(),
  linkUsed: z.boolean().optional(),
})
export type WaitingPerson = z.infer<typeof WaitingPerson>

export const WAITING_SHOWN_TO_CO_HOSTS = 100

/** What co-hosts need for their orders, and what no leader stores. */
export const ChairState = z.object({
  tickets: z.array(u32).max(WAITING_SHOWN_TO_CO_HOSTS),
  waitingCount: u32,
  placesLeft: u32.optional(),
  /** Who is knocking at which room, and whether it has said "Not yet". */
  knocks: z.array(z.tuple([MemberId, RoomNumber, z.boolean()])).max(LIMITS.coHosts + 1),
})
export type ChairState = z.infer<typeof ChairState>

/** An invite link, a room, a key, a document or a person. They are tuples, so that a page holds about a dozen people. */
export const LeaderStateEntry = z.union([
  z.tuple([
    z.literal('link'),
    /** How often it has been replaced. */
    u32,
    InviteSecrets,
    Permit.nullable(),
  ]),
  z.tuple([z.literal('room'), RoomNumber.min(1), RoomName]),
  /** A charter's version, and the secret that seals the `EntryRules` while that charter is in force. */
  z.tuple([z.literal('entry-rules-key'), z.int().min(0), bytes(32)]),
  z.tuple([z.literal('document'), Documents.keyof(), Part]),
  z.tuple([z.literal('chair'), ChairState]),
  z.tuple([z.literal('waiting'), WaitingPerson]),
  z.tuple([
    MemberId,
    SigningKey,
    bytes(NAME_HASH_BYTES).nullable(),
    /** The room that the host has planned for them, and the room that they are in. */
    RoomNumber,
    RoomNumber,
    /** Whether they are muted by the host, in the audience, and removed. */
    z.boolean(),
    z.boolean(),
    z.boolean(),
    /** The name that they were given in the meeting, and the pass of their personal link. */
    DisplayName.nullable(),
    Pass.nullable(),
  ]),
])
export type LeaderStateEntry = z.infer<typeof LeaderStateEntry>

const Switches = z.object({
  waitingRoom: z.boolean(),
  muteOnEntry: z.boolean(),
  audienceOnEntry: z.boolean(),
  locked: z.boolean(),
})

export const LeaderStatePage = Switches.extend({
  /** Whether the current value of every decision has been sent under this key. */
  whole: z.boolean(),
  versions: DocumentVersions,
  rooms: RoomNumber,
  open: z.boolean(),
  /** The era in which this meeting last ended. Removals up to it no longer count. */
  endedEra: Era,
  entries: z.array(LeaderStateEntry),
})
export type LeaderStatePage = z.infer<typeof LeaderStatePage>

export const LEADER_STATE_PAGE_BYTES = 1024
/** What is left of a page after its seal and its other fields. */
export const LEADER_STATE_ENTRIES_BYTES = 784

/** Who can come in. Every snapshot has it, sealed for possible leaders, so any member can pass it on. */
export const EntryRules = Switches.extend({
  replaced: u32,
  secrets: InviteSecrets,
  /** How many guests may come back, but have no roster entry to show their mute and room. */
  away: u32,
  /** They tell the next leader which documents it lacks. */
  versions: DocumentVersions,
})
export type EntryRules = z.infer<typeof EntryRules>

export const ENTRY_RULES_BYTES = 576
