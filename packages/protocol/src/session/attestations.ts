// What a leader signs for others to carry or relay. Whoever reads one checks its signer against their newest charter.
import { z } from 'zod'
import { verify } from '#ed25519'
import { bytes, transcript } from '../wire/encoding.ts'
import { Charter, mayLead } from './charter.ts'
import type { DismissReason } from './close-reasons.ts'
import { meetingIdOf, SessionId, Signature, SigningKey } from './identity.ts'
import { MemberId } from './roster.ts'

/** Names one leader's time in charge. It is that leader's date in milliseconds, or else one more than the last era. */
export const Era = z.int().min(0)

/** A logical clock that orders the meeting's states: the era, and a count of the changes made in it. */
export const LogicalClock = z.tuple([Era, z.int().min(0)])
export type LogicalClock = z.infer<typeof LogicalClock>

export function isLater(a: LogicalClock, b: LogicalClock): boolean {
  return (a[0] - b[0] || a[1] - b[1]) > 0
}

/** It brings the charter along, for a reader who has none or an older one. */
export const LeaderSignature = z.object({ charter: Charter, leaderKey: SigningKey, signature: Signature })
export type LeaderSignature = z.infer<typeof LeaderSignature>

/** `knock` is the hash of the knock by which that person last came, so a dismissal fits nobody else and no later visit. */
export function dismissalTranscript(
  meeting: Uint8Array,
  reason: DismissReason,
  knock: Uint8Array,
): Uint8Array {
  return transcript('dismissal', meeting, reason, knock)
}

/** The era and the leader's date keep an earlier end of a standing meeting from being replayed. */
export const EndNotice = LeaderSignature.extend({ era: Era, date: z.int().min(0) })
export type EndNotice = z.infer<typeof EndNotice>

export function endTranscript(meeting: Uint8Array, era: number, date: number): Uint8Array {
  return transcript('end', meeting, era, date)
}

/** Members keep these, and show them to each new leader. */
export const Removal = z.object({ key: SigningKey, era: Era, leaderKey: SigningKey, signature: Signature })
export type Removal = z.infer<typeof Removal>

export function removalTranscript(meeting: Uint8Array, key: Uint8Array, era: number): Uint8Array {
  return transcript('removal', meeting, key, era)
}

/** Shows a later leader that there was such a session, and which row of its snapshots was the holder's. */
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

/** Shows a server that its bearer was once let in, and so need not queue with strangers. It admits nobody. */
export const Ticket = z.object({ id: bytes(16), leaderKey: SigningKey, signature: Signature })
export type Ticket = z.infer<typeof Ticket>

export function ticketTranscript(meeting: Uint8Array, id: Uint8Array): Uint8Array {
  return transcript('ticket', meeting, id)
}

export function isValidTicket({ id, leaderKey, signature }: Ticket, charter: Charter, date: number): boolean {
  const signed = ticketTranscript(meetingIdOf(charter.meetingKey), id)
  return mayLead(charter, leaderKey, date) && verify(signature, signed, leaderKey)
}
