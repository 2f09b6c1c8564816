// What a member shows a new leader: the last snapshot that it accepted, and the removals that it has seen.
import { z } from 'zod'
import { bytes, list, transcript, u32 } from '../wire/encoding.ts'
import { LIMITS } from '../wire/limits.ts'
import { LogicalClock, Removal } from './attestations.ts'
import { SessionId, Signature, SigningKey } from './identity.ts'

/** A packed `Snapshot`, with all that its signature covers. */
export const SignedSnapshot = z.object({
  leaderKey: SigningKey,
  session: SessionId,
  epoch: u32,
  generation: u32,
  content: bytes(1, LIMITS.messageBytes),
  signature: Signature,
})
export type SignedSnapshot = z.infer<typeof SignedSnapshot>

/** The member says that it has stayed connected since that snapshot, or nearly, so there is no later one. */
const current = z.boolean()

export const Handover = z.object({
  snapshot: SignedSnapshot.optional(),
  current,
  removals: list(Removal, LIMITS.carriedRemovals),
})
export type Handover = z.infer<typeof Handover>

/** Summarises a handover inside the signed knock. The leader decides by it, and no server can swap it. */
export const HandoverOffer = z.object({
  hash: bytes(32),
  snapshot: z.object({ session: SessionId, clock: LogicalClock, current }).optional(),
  /** The hash of the removals, if there are any. */
  removals: bytes(32).optional(),
})
export type HandoverOffer = z.infer<typeof HandoverOffer>

/** What a leader signs to request a handover. The answer's encryption is bound to it too. */
export function handoverTranscript(meeting: Uint8Array, knock: Uint8Array, hpkeKey: Uint8Array): Uint8Array {
  return transcript('handover', meeting, knock, hpkeKey)
}
