// What a leader knows and members do not. Snapshots carry it to co-hosts, a page at a time, under a key of their own.
import { z } from 'zod'
import { Era } from './attestations.ts'
import { bytes, u32 } from './encoding.ts'
import { Permit, SigningKey } from './identity.ts'
import { INVITE_SECRET_BYTES } from './invite.ts'
import { LIMITS } from './limits.ts'
import { MemberId, RoomNumber } from './rows.ts'
import { RoomName } from './text.ts'

/** Of a person's key and name. A leader keeps this in place of the name, to notice when the name changes. */
export const NAME_HASH_BYTES = 16

const InviteSecrets = z.array(bytes(INVITE_SECRET_BYTES)).min(1).max(LIMITS.inviteLinks)

/** Tuples, so that a page holds about a dozen people. */
export const LedgerEntry = z.union([
  z.tuple([
    z.literal('link'),
    /** How often it has been replaced. */
    u32,
    InviteSecrets,
    Permit.nullable(),
  ]),
  z.tuple([z.literal('room'), RoomNumber.min(1), RoomName]),
  /** A charter's version, and the secret that seals the `DoorState` under it. */
  z.tuple([z.literal('door-key'), z.int().min(0), bytes(32)]),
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
export type LedgerEntry = z.infer<typeof LedgerEntry>

const Switches = z.object({
  waitingRoom: z.boolean(),
  muteOnEntry: z.boolean(),
  audienceOnEntry: z.boolean(),
  locked: z.boolean(),
})

export const LedgerPage = Switches.extend({
  /** Whether every entry has now been told under this key, as it stands. */
  whole: z.boolean(),
  rooms: RoomNumber,
  open: z.boolean(),
  /** The era in which this meeting last ended. Removals up to it no longer count. */
  endedEra: Era,
  entries: z.array(LedgerEntry),
})
export type LedgerPage = z.infer<typeof LedgerPage>

export const LEDGER_PAGE_BYTES = 1024
/** What a page's seal and its other fields leave. */
export const LEDGER_ENTRIES_BYTES = 864

/** Who can come in. It is in every snapshot, sealed for those who may lead, so that any member can carry it to the next leader. */
export const DoorState = Switches.extend({
  replaced: u32,
  secrets: InviteSecrets,
  /** How many guests can come back, and have no row to show their mute and room. */
  away: u32,
})
export type DoorState = z.infer<typeof DoorState>

export const DOOR_STATE_BYTES = 512
