import { bytesToHex, randomBytes } from '@noble/curves/utils.js'
import { sha256 } from '@noble/hashes/sha2.js'
import {
  DisplayName,
  Documents,
  DocumentVersions,
  Era,
  INVITE_SECRET_BYTES,
  type Knock,
  LIMITS,
  LogicalClock,
  MemberId,
  NAME_HASH_BYTES,
  Pass,
  RoomName,
  RoomNumber,
  storedTranscript,
  u32,
} from '@sotto/protocol'
import { z } from 'zod'
import { SealingKey } from '../crypto/sealing-key.ts'
import { withChanges } from './document-versions.ts'

export const hexString = (bytes: number): z.ZodType<string> =>
  z
    .hex()
    .lowercase()
    .length(2 * bytes)

/** What leaders remember about someone who was admitted, whether or not they are present. */
export const MemberRecord = z.object({
  signingKey: hexString(32),
  member: MemberId,
  /** A hash of the name by which they were admitted. */
  nameHash: hexString(NAME_HASH_BYTES).optional(),
  /** Whether the host has muted them. */
  muted: z.boolean(),
  /** They only listen. They are also `muted`. */
  audience: z.boolean().optional(),
  /** Their room in the host's plan, and the room in which the mixer last had them. */
  room: RoomNumber,
  roomNow: RoomNumber,
  removed: z.boolean(),
  /** The name that they were given in the meeting, and the pass of their personal link. */
  alias: DisplayName.optional(),
  pass: Pass.optional(),
})
export type MemberRecord = z.infer<typeof MemberRecord>

export function nameHashOf({ signingKey, name, bot }: Pick<Knock, 'signingKey' | 'name' | 'bot'>): string {
  return bytesToHex(sha256(storedTranscript('name', signingKey, name, bot)).subarray(0, NAME_HASH_BYTES))
}

export const InviteLinks = z.object({
  /** The current link comes first. Older ones work only for people who were already admitted. */
  secrets: z.array(hexString(INVITE_SECRET_BYTES)).min(1).max(LIMITS.inviteLinks),
  replaced: u32,
})
export type InviteLinks = z.infer<typeof InviteLinks>

/** What passes from one leader to the next. Its stored format is fixed, and has no chat or audio keys. */
export const LeaderState = z.object({
  clock: LogicalClock.optional(),
  /**
   * The clock of the state that this one continues, kept for as long as its leader has been alone. Otherwise
   * a moment of leading alone would make old decisions look newer than those that members hold.
   */
  base: LogicalClock.optional(),
  /** The era in which the meeting last ended. Removals up to that era no longer count. */
  endedEra: Era.optional(),
  /** It may lack another leader's decisions, and its holder has not yet dismissed the warning. */
  incomplete: z.boolean().optional(),
  links: InviteLinks,
  /** The secret that seals the entry rules in snapshots, and the version of its charter. */
  doorKey: z.object({ version: z.int().min(0), secret: hexString(32) }).optional(),
  permit: hexString(32).optional(),
  waitingRoom: z.boolean(),
  muteOnEntry: z.boolean(),
  audienceOnEntry: z.boolean().optional(),
  lines: z.boolean().optional(),
  locked: z.boolean(),
  breakouts: z.object({
    names: z.array(RoomName).max(LIMITS.rooms),
    open: z.boolean(),
    closesAt: z.number().optional(),
  }),
  privateRooms: z.boolean().optional(),
  documents: Documents.optional(),
  documentVersions: DocumentVersions.optional(),
  speakers: z
    .object({
      queue: z.array(MemberId),
      /** `wasMuted`: the host's mute comes back when the turn ends. */
      turn: z.object({ member: MemberId, calledAt: z.number(), wasMuted: z.boolean() }).optional(),
      limitSeconds: u32.max(LIMITS.speakingSeconds).optional(),
    })
    .optional(),
  lastEpoch: u32,
  people: z.array(MemberRecord),
})
export type LeaderState = z.infer<typeof LeaderState>

/** The count may come from an altered leader. A larger one would make the stored record unreadable. */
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

/** A link that was replaced never becomes current again. If both were replaced equally often, `a` wins. */
export function mergeLinks(a: InviteLinks, b: InviteLinks): InviteLinks {
  const [newer, older] = a.replaced >= b.replaced ? [a, b] : [b, a]
  const secrets = [...new Set([...newer.secrets, ...older.secrets])].slice(0, LIMITS.inviteLinks)
  return { secrets, replaced: newer.replaced }
}

/** No meeting gets this far. A server or co-host could name a number whose successor cannot be stored. */
export const clampEpoch = (epoch: number): number => Math.min(epoch, 2 ** 31)

export const clockOf = (state?: Pick<LeaderState, 'clock'>): LogicalClock => state?.clock ?? [0, 0]

const YEAR_MS = 365 * 24 * 3_600_000

/** Caps a clock for the same reason as `clampEpoch`: any leader can sign one of its choice. */
export function clampClock([era, count]: LogicalClock, date: number): LogicalClock {
  return [Math.min(era, Math.floor(date) + YEAR_MS), Math.min(count, 2 ** 31)]
}

/** An era is at least the date, so that it also comes after eras that this leader has never heard of. */
export const eraAfter = (era: number, date: number): number => Math.max(era + 1, Math.floor(date))

/** The state for the next meeting on this link. Links, settings, room names and the roll stay. People do not. */
export function afterEnding(state: LeaderState, endedEra: number): LeaderState {
  const { details, pins, doorMessage } = state.documents ?? {}
  const cleared = {
    details: details && { ...details, startsAt: undefined },
    pins: pins && [],
    doorMessage: doorMessage && '',
  }
  return {
    ...state,
    ...withChanges(state, cleared, 'host'),
    clock: [endedEra + 1, 0],
    base: undefined,
    endedEra,
    incomplete: undefined,
    locked: false,
    breakouts: { names: state.breakouts.names, open: false },
    speakers: undefined,
    people: [],
  }
}

/** Seals the pages by which snapshots carry the state to the host and co-hosts. */
export const replicationKeyOf = (secret: Uint8Array): SealingKey => new SealingKey(secret, 'replication key')
