// What a leader knows and members do not. Snapshots carry it to co-hosts, a page at a time, under a key of their own.
import { z } from 'zod'
import { bytes, u32 } from './encoding.ts'
import { Permit, SigningKey } from './identity.ts'
import { INVITE_SECRET_BYTES } from './invite.ts'
import { LIMITS } from './limits.ts'
import { MemberId, RoomNumber } from './rows.ts'
import { RoomName } from './text.ts'

/** Tuples, so that a page holds about twenty people. */
export const LedgerEntry = z.union([
  z.tuple([
    z.literal('link'),
    /** How often it has been replaced. */
    u32,
    z.array(bytes(INVITE_SECRET_BYTES)).min(1).max(LIMITS.inviteLinks),
    Permit.nullable(),
  ]),
  z.tuple([z.literal('room'), RoomNumber.min(1), RoomName]),
  /** A key, the host's mute, the room in the plan, the room now, and whether they were removed. */
  z.tuple([MemberId, SigningKey, z.boolean(), RoomNumber, RoomNumber, z.boolean()]),
])
export type LedgerEntry = z.infer<typeof LedgerEntry>

export const LedgerPage = z.object({
  /** Whether every entry has now been told under this key, as it stands. */
  whole: z.boolean(),
  waitingRoom: z.boolean(),
  muteOnEntry: z.boolean(),
  locked: z.boolean(),
  /** Newcomers are seated in the audience. */
  audience: z.boolean().optional(),
  lines: z.boolean().optional(),
  rooms: RoomNumber,
  open: z.boolean(),
  entries: z.array(LedgerEntry),
  /** Those in `entries` who are in the audience. A co-host of an earlier release could not read a longer entry. */
  listeners: z.array(MemberId).optional(),
})
export type LedgerPage = z.infer<typeof LedgerPage>

export const LEDGER_PAGE_BYTES = 1024
/** What a page's seal and its other fields leave. */
export const LEDGER_ENTRIES_BYTES = 816
