// What a leader knows and members do not. Snapshots carry it to co-hosts, a page at a time, under a key of their own.
import { z } from 'zod'
import { bytes, u32 } from '../wire/encoding.ts'
import { LIMITS } from '../wire/limits.ts'
import { RoomName } from '../wire/text.ts'
import { Era } from './attestations.ts'
import { Permit, SigningKey } from './identity.ts'
import { INVITE_SECRET_BYTES } from './invite.ts'
import { MemberId, RoomNumber } from './roster.ts'

/** Of a person's key and name. A leader keeps this in place of the name, to notice when the name changes. */
export const NAME_HASH_BYTES = 16

const InviteSecrets = z.array(bytes(INVITE_SECRET_BYTES)).min(1).max(LIMITS.inviteLinks)

/** Tuples, so that a page holds about a dozen people. */
export const LeaderStateEntry = z.union([
  z.tuple([
    z.literal('link'),
    /** How often it has been replaced. */
    u32,
    InviteSecrets,
    Permit.nullable(),
  ]),
  z.tuple([z.literal('room'), RoomNumber.min(1), RoomName]),
  /** A charter's version, and the secret that seals the `DoorState` under it. */
  z.tuple([z.literal('entry-rules-key'), z.int().min(0), bytes(32)]),
  z.tuple([
    MemberId,
    SigningKey,
    bytes(NAME_HASH_BYTES).nullable(),
    /** The room in the plan, and the room now. */
    RoomNumber,
    RoomNumber,
    /** Whether they are muted by the host, in the audience, and removed. */
    z.boolean(),
    z.boolean(),
    z.boolean(),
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
  /** Whether every entry has now been told under this key, as it stands. */
  whole: z.boolean(),
  rooms: RoomNumber,
  open: z.boolean(),
  /** The era in which this meeting last ended. Removals up to it no longer count. */
  endedEra: Era,
  entries: z.array(LeaderStateEntry),
})
export type LeaderStatePage = z.infer<typeof LeaderStatePage>

export const LEADER_STATE_PAGE_BYTES = 1024
/** What a page's seal and its other fields leave. */
export const LEADER_STATE_ENTRIES_BYTES = 864

/** Who can come in. It is in every snapshot, sealed for those who may lead, so that any member can carry it to the next leader. */
export const EntryRules = Switches.extend({
  replaced: u32,
  secrets: InviteSecrets,
  /** How many guests can come back, and have no row to show their mute and room. */
  away: u32,
})
export type EntryRules = z.infer<typeof EntryRules>

export const ENTRY_RULES_BYTES = 512
