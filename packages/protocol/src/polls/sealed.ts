// What the leader, trustees and voters seal for each other, under a key that each member gets for one poll.
import { sha256 } from '@noble/hashes/sha2.js'
import { z } from 'zod'
import { Signature } from '../session/identity.ts'
import { bytes, list, message, transcript, u32 } from '../wire/encoding.ts'
import { BallotRefusal } from './messages.ts'
import { POLL_LIMITS, PollNotice } from './notice.ts'

/**
 * What a trustee signs, in order, each at most once. Seeds and deals are made by commit and reveal: `offer`
 * commits to `seed`, and `deal-commitment` to `deal`. The last two can come at any time.
 */
export const TrusteeStep = z.enum([
  'offer',
  'seed',
  'deal-commitment',
  'deal',
  'key',
  'list',
  'set',
  'partials',
  'resignation',
  'refusal',
])
export type TrusteeStep = z.infer<typeof TrusteeStep>

/** A deal, a total or a trustee's decryption shares. Signed and sealed, it still fits one message. */
const body = bytes(0, 110_000)
const Digest = bytes(32)

export const TrusteeStatement = message('statement', {
  trustee: u32,
  step: TrusteeStep,
  body,
  signature: Signature,
})
export type TrusteeStatement = z.infer<typeof TrusteeStatement>

export const BallotCommitment = message('commitment', { voter: u32, digest: Digest, signature: Signature })
export type BallotCommitment = z.infer<typeof BallotCommitment>

export const TrusteeObjection = z.enum([
  'broken-pledge',
  'bad-share',
  'unsigned-ballot',
  'too-few-ballots',
  'wrong-ballot',
  'wrong-total',
  'differing-sets',
  'second-opening',
])
export type TrusteeObjection = z.infer<typeof TrusteeObjection>

export const PollAbortReason = z.enum([
  'cancelled',
  'trustee-left',
  'too-few-trustees',
  'too-few-ballots',
  'stalled',
  'no-memory',
])
export type PollAbortReason = z.infer<typeof PollAbortReason>

/** From the leader, who signs it. */
export const PollAnnouncement = z.discriminatedUnion('type', [
  message('notice', { notice: PollNotice }),
  message('joint-key', { seed: Digest, publicKey: body }),
  message('close', {}),
  message('list', { commitments: list(z.tuple([u32, Digest, Signature]), POLL_LIMITS.voters.most) }),
  message('total', { voters: list(u32, POLL_LIMITS.voters.most), sum: body }),
  message('refused', { reason: BallotRefusal }),
  message('abandoned', { reason: PollAbortReason }),
])
export type PollAnnouncement = z.infer<typeof PollAnnouncement>

export type PollBroadcast = PollAnnouncement | TrusteeStatement
export const PollReply = z.discriminatedUnion('type', [TrusteeStatement, BallotCommitment])
export type PollReply = z.infer<typeof PollReply>

/** A voter commits to the SHA-256 of this. It names the voter, so nobody can submit another's ballot. */
export function ballotTranscript(poll: Uint8Array, voter: number, ballot: Uint8Array): Uint8Array {
  return transcript('ballot', poll, voter, ballot)
}

export function ballotDigest(poll: Uint8Array, voter: number, ballot: Uint8Array): Uint8Array {
  return sha256(ballotTranscript(poll, voter, ballot))
}
