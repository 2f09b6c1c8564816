import { INVITE_SECRET_BYTES, LIMITS, MemberId, RoomName, RoomNumber, u32 } from '@sotto/protocol'
import { z } from 'zod'
import { bytesToHex, randomBytes } from './crypto.ts'

export const hex = (bytes: number): z.ZodString => z.string().regex(new RegExp(`^[0-9a-f]{${2 * bytes}}$`))

/** Someone whom a leader has let in. */
export const Acquaintance = z.object({
  signingKey: hex(32),
  member: MemberId,
  /** By the host. */
  muted: z.boolean(),
  /** They only listen. They are also `muted`, which is all that a leader of an earlier release knows. */
  audience: z.boolean().optional(),
  /** Their place in the plan, and the room in which the mixer last had them. */
  room: RoomNumber,
  roomNow: RoomNumber,
  removed: z.boolean(),
})
export type Acquaintance = z.infer<typeof Acquaintance>

export const Links = z.object({
  /** The current one first. */
  secrets: z.array(hex(INVITE_SECRET_BYTES)).min(1).max(LIMITS.inviteLinks),
  replaced: u32,
})
export type Links = z.infer<typeof Links>

/** What passes from one leader to the next. It holds no person's name and no audio key. */
export const Ledger = z.object({
  links: Links,
  permit: hex(32).optional(),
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
  lastEpoch: u32,
  people: z.array(Acquaintance),
})
export type Ledger = z.infer<typeof Ledger>

/** The count may be another leader's word, and a record with more could not be read back. */
const MOST_REPLACED = 0xffff_ffff

const newSecret = (): string => bytesToHex(randomBytes(INVITE_SECRET_BYTES))

export function createLedger(): Ledger {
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

export function withNewLink({ secrets, replaced }: Links): Links {
  return {
    secrets: [newSecret(), ...secrets].slice(0, LIMITS.inviteLinks),
    replaced: Math.min(replaced + 1, MOST_REPLACED),
  }
}

/** A link that was replaced never comes back. If two leaders each replaced it, the first argument's counts. */
export function newerLinks(a: Links, b: Links): Links {
  const [newer, older] = a.replaced >= b.replaced ? [a, b] : [b, a]
  const secrets = [...new Set([...newer.secrets, ...older.secrets])].slice(0, LIMITS.inviteLinks)
  return { secrets, replaced: newer.replaced }
}

/** No meeting gets that far. Nobody's word may use up the numbers, past which a record could not be read back. */
export const credibleEpoch = (told: number): number => Math.min(told, 2 ** 31)

/** For the next time: the link, the choices and the rooms' names stay, and nobody is known any more. */
export function afterEnding(ledger: Ledger): Ledger {
  return { ...ledger, locked: false, breakouts: { names: ledger.breakouts.names, open: false }, people: [] }
}
