// What a leader signs for others to carry or relay. A reader checks the signer against their newest charter.
import { z } from 'zod'
import { verify } from '#ed25519'
import { bytes, transcript } from '../wire/encoding.ts'
import { Charter, mayLead } from './charter.ts'
import type { DismissReason } from './close-reasons.ts'
import { meetingIdOf, SessionId, Signature, SigningKey } from './identity.ts'
import { MemberId } from './roster.ts'

/** Orders a meeting's leaders. It is a leader's start time in milliseconds, or else the last era plus one. */
export const Era = z.int().min(0)

/** Orders the meeting's states: by era, and then by a count of the changes made in that era. */
export const LogicalClock = z.tuple([Era, z.int().min(0)])
export type LogicalClock = z.infer<typeof LogicalClock>

export function isLater(a: LogicalClock, b: LogicalClock): boolean {
  return (a[0] - b[0] || a[1] - b[1]) > 0
}

/** It includes the charter, for a reader who has none or an older one. */
export const LeaderSignature = z.object({ charter: Charter, leaderKey: SigningKey, signature: Signature })
export type LeaderSignature = z.infer<typeof LeaderSignature>

/** `knock` is the hash of that person's last knock, so a dismissal fits no other person or visit. */
export function dismissalTranscript(
  meeting: Uint8Array,
  reason: DismissReason,
  knock: Uint8Array,
): Uint8Array {
  return transcript('dismissal', meeting, reason, knock)
}

/** The era and the date prevent the replay of an earlier end of a meeting that is held repeatedly. */
export const EndNotice = LeaderSignature.extend({ era: Era, date: z.int().min(0) })
export type EndNotice = z.infer<typeof EndNotice>

export function endTranscript(meeting: Uint8Array, era: number, date: number): Uint8Array {
  return transcript('end', meeting, era, date)
}

/** Says that the holder of `key` was removed. Members keep these, and show them to each new leader. */
export const Removal = z.object({ key: SigningKey, era: Era, leaderKey: SigningKey, signature: Signature })
export type Removal = z.infer<typeof Removal>

export function removalTranscript(meeting: Uint8Array, key: Uint8Array, era: number): Uint8Array {
  return transcript('removal', meeting, key, era)
}

/** Proves to a later leader that this session existed, and which of its roster entries was the holder's. */
export const Membership = z.object({
  leaderKey: SigningKey,
  session: SessionId,
  era: Era,
  member: MemberId,
  signature: Signature,
})
export type Membership = z.infer<typeof Membership>

export function membershipTranscript(
  meeting: Uint8Array,
  { session, era, member }: Omit<Membership, 'signature'>,
  signingKey: Uint8Array,
  nameHash: Uint8Array,
): Uint8Array {
  return transcript('membership', meeting, session, era, member, signingKey, nameHash)
}

/** Shows a server that the bearer was once admitted, and need not queue with strangers. It admits nobody. */
export const Ticket = z.object({ id: bytes(16), leaderKey: SigningKey, signature: Signature })
export type Ticket = z.infer<typeof Ticket>

export function ticketTranscript(meeting: Uint8Array, id: Uint8Array): Uint8Array {
  return transcript('ticket', meeting, id)
}

export function isValidTicket({ id, leaderKey, signature }: Ticket, charter: Charter, date: number): boolean {
  const signed = ticketTranscript(meetingIdOf(charter.meetingKey), id)
  return mayLead(charter, leaderKey, date) && verify(signature, signed, leaderKey)
}
