import { bytesToHex, randomBytes } from '@noble/curves/utils.js'
import { sha256 } from '@noble/hashes/sha2.js'
import {
  LogicalClock,
  Era,
  INVITE_SECRET_BYTES,
  type Knock,
  LIMITS,
  MemberId,
  NAME_HASH_BYTES,
  RoomName,
  RoomNumber,
  storedTranscript,
  u32,
} from '@sotto/protocol'
import { z } from 'zod'
import { SealingKey } from '../crypto/sealing-key.ts'

export const hexString = (bytes: number): z.ZodString =>
  z.string().regex(new RegExp(`^[0-9a-f]{${2 * bytes}}$`))

/** Someone whom a leader has let in. */
export const MemberRecord = z.object({
  signingKey: hexString(32),
  member: MemberId,
  /** Of the name that they were let in by. */
  nameHash: hexString(NAME_HASH_BYTES).optional(),
  /** By the host. */
  muted: z.boolean(),
  /** They only listen. They are also `muted`. */
  audience: z.boolean().optional(),
  /** Their place in the plan, and the room in which the mixer last had them. */
  room: RoomNumber,
  roomNow: RoomNumber,
  removed: z.boolean(),
})
export type MemberRecord = z.infer<typeof MemberRecord>

export function nameHashOf({ signingKey, name, bot }: Pick<Knock, 'signingKey' | 'name' | 'bot'>): string {
  return bytesToHex(sha256(storedTranscript('name', signingKey, name, bot)).subarray(0, NAME_HASH_BYTES))
}

export const InviteLinks = z.object({
  /** The current one first. */
  secrets: z.array(hexString(INVITE_SECRET_BYTES)).min(1).max(LIMITS.inviteLinks),
  replaced: u32,
})
export type InviteLinks = z.infer<typeof InviteLinks>

/** What passes from one leader to the next. It holds no person's name and no audio key. */
export const LeaderState = z.object({
  clock: LogicalClock.optional(),
  /** The state that it comes from, for as long as its leader has been alone. A member may yet show a later one than that. */
  base: LogicalClock.optional(),
  /** The era in which the meeting last ended. */
  endedEra: Era.optional(),
  /** It may lack some leader's decisions, and its holder has yet to be told, or to dismiss that. */
  incomplete: z.boolean().optional(),
  links: InviteLinks,
  /** A co-host's copy of the secret that seals the door's state, and the version of the charter that it goes with. */
  doorKey: z.object({ version: z.int().min(0), secret: hexString(32) }).optional(),
  permit: hexString(32).optional(),
  waitingRoom: z.boolean(),
  muteOnEntry: z.boolean(),
  audienceOnEntry: z.boolean().optional(),
  /** Whether private lines are on. */
  lines: z.boolean().optional(),
  locked: z.boolean(),
  breakouts: z.object({
    names: z.array(RoomName).max(LIMITS.rooms),
    open: z.boolean(),
    closesAt: z.number().optional(),
  }),
  /** The number of the last key, which the next one counts on from. */
  lastEpoch: u32,
  people: z.array(MemberRecord),
})
export type LeaderState = z.infer<typeof LeaderState>

/** The count may be another leader's word, and a record with more could not be read back. */
const MOST_REPLACED = 0xffff_ffff

const newSecret = (): string => bytesToHex(randomBytes(INVITE_SECRET_BYTES))

export function createLeaderState(): LeaderState {
  return {
    links: { secrets: [newSecret()], replaced: 0 },
    waitingRoom: true,
    muteOnEntry: false,
    locked: false,
    breakouts: { names: [], open: false },
    lastEpoch: 0,
    people: [],
  }
}

export function withNewLink({ secrets, replaced }: InviteLinks): InviteLinks {
  return {
    secrets: [newSecret(), ...secrets].slice(0, LIMITS.inviteLinks),
    replaced: Math.min(replaced + 1, MOST_REPLACED),
  }
}

/** A link that was replaced never comes back. If two leaders each replaced it, the first argument's counts. */
export function mergeLinks(a: InviteLinks, b: InviteLinks): InviteLinks {
  const [newer, older] = a.replaced >= b.replaced ? [a, b] : [b, a]
  const secrets = [...new Set([...newer.secrets, ...older.secrets])].slice(0, LIMITS.inviteLinks)
  return { secrets, replaced: newer.replaced }
}

/** No meeting gets that far. Nobody's word may use up the numbers, past which a record could not be read back. */
export const clampEpoch = (told: number): number => Math.min(told, 2 ** 31)

export const clockOf = (state?: Pick<LeaderState, 'clock'>): LogicalClock => state?.clock ?? [0, 0]

const YEAR_MS = 365 * 24 * 3_600_000

/** The same for a clock, which any leader's word can move on. */
export function clampClock([era, count]: LogicalClock, date: number): LogicalClock {
  return [Math.min(era, Math.floor(date) + YEAR_MS), Math.min(count, 2 ** 31)]
}

/** With the date in it, a leader's era also follows those that it has never heard of. */
export const eraAfter = (era: number, date: number): number => Math.max(era + 1, Math.floor(date))

/** For the next time: the link, the choices and the rooms' names stay, and nobody is known any more. */
export function afterEnding(ledger: LeaderState, endedEra: number): LeaderState {
  return {
    ...ledger,
    clock: [endedEra + 1, 0],
    base: undefined,
    endedEra,
    incomplete: undefined,
    locked: false,
    breakouts: { names: ledger.breakouts.names, open: false },
    people: [],
  }
}

/** Seals the pages by which snapshots carry the state to the host and co-hosts. */
export const replicationKeyOf = (secret: Uint8Array): SealingKey => new SealingKey(secret, 'ledger key')
