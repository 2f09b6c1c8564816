// Polls: what members write to each other, and the little that the server handles.
import { sha256 } from '@noble/hashes/sha2.js'
import { z } from 'zod'
import { bytes, list, transcript, u32 } from '../wire/encoding.ts'
import { Signature, SigningKey } from '../session/identity.ts'
import { MemberId } from '../session/roster.ts'
import { singleLineText } from '../wire/text.ts'

export const POLL_LIMITS = {
  voters: { least: 3, most: 512 },
  trustees: { least: 3, most: 8 },
  options: { least: 2, most: 16 },
  questionLength: 200,
  optionLength: 60,
  /** Of the whole roll. Up to this, counts come out exact. */
  totalWeight: 1e9,
  /** Of either end of a range. */
  magnitude: 1e12,
  /** The values in one ballot: a vector's numbers, and four that are counted. */
  slots: 4096,
  /** Ballots that a trustee asks the server for at once. */
  fetch: 16,
} as const

const text = singleLineText(POLL_LIMITS.questionLength)
const bound = z.number().min(-POLL_LIMITS.magnitude).max(POLL_LIMITS.magnitude)

export const Question = z.discriminatedUnion('kind', [
  /** Yes, no or abstain. */
  z.object({ kind: z.literal('motion'), text }),
  z.object({
    kind: z.literal('choice'),
    text,
    options: list(singleLineText(POLL_LIMITS.optionLength), POLL_LIMITS.options.most),
  }),
  z.object({ kind: z.literal('number'), text, min: bound, max: bound }),
  /** For scripts. Here a weight on the roll is only a bound, and each voter's own stays secret. */
  z.object({ kind: z.literal('vector'), text, min: bound, max: bound, length: z.int().min(1) }),
])
export type Question = z.infer<typeof Question>

/** Everything about a poll that is fixed before it begins. Its hash is the poll's id. */
export const PollNotice = z.object({
  nonce: bytes(16),
  question: Question,
  /** Each voter's number, signing key and weight. Elsewhere a voter is named by their place here, and a trustee too. */
  roll: list(z.tuple([MemberId, SigningKey, z.int().min(1)]), POLL_LIMITS.voters.most),
  trustees: list(z.tuple([MemberId, SigningKey]), POLL_LIMITS.trustees.most),
  threshold: u32,
})
export type PollNotice = z.infer<typeof PollNotice>

/** In their order. A trustee says each at most once. The last two can come at any time. */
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

/** A deal, a total or a trustee's partial decryptions. With all that is wrapped around it, it still fits one message. */
const body = bytes(0, 110_000)
const Digest = bytes(32)

export const TrusteeStatement = z.object({
  type: z.literal('statement'),
  trustee: u32,
  step: TrusteeStep,
  body,
  signature: Signature,
})
export type TrusteeStatement = z.infer<typeof TrusteeStatement>

/** A voter's signature on the hash of their ballot. */
export const BallotCommitment = z.object({
  type: z.literal('commitment'),
  voter: u32,
  digest: Digest,
  signature: Signature,
})
export type BallotCommitment = z.infer<typeof BallotCommitment>

export const BallotRefusal = z.enum(['malformed', 'late', 'unsigned', 'second'])
export type BallotRefusal = z.infer<typeof BallotRefusal>

export const BALLOT_REFUSALS: Record<BallotRefusal, string> = {
  malformed: 'it was not a ciphertext of the right size',
  late: 'it came after the ballot box had closed',
  unsigned: 'it was not the ballot that its voter had signed',
  second: 'a ballot had already been handed in for that voter',
}

/** Why a trustee will have no more to do with a poll. */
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

/** Why a leader gives a poll up. */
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
  z.object({ type: z.literal('notice'), notice: PollNotice }),
  z.object({ type: z.literal('joint-key'), seed: Digest, publicKey: body }),
  z.object({ type: z.literal('close') }),
  z.object({
    type: z.literal('list'),
    commitments: list(z.tuple([u32, Digest, Signature]), POLL_LIMITS.voters.most),
  }),
  z.object({ type: z.literal('total'), voters: list(u32, POLL_LIMITS.voters.most), sum: body }),
  z.object({ type: z.literal('refused'), reason: BallotRefusal }),
  z.object({ type: z.literal('abandoned'), reason: PollAbortReason }),
])
export type PollAnnouncement = z.infer<typeof PollAnnouncement>

/** Both are sealed under a key that the leader gives each member for this poll. */
export type PollBroadcast = PollAnnouncement | TrusteeStatement
export const PollReply = z.discriminatedUnion('type', [TrusteeStatement, BallotCommitment])
export type PollReply = z.infer<typeof PollReply>

/** A voter commits to the SHA-256 of this. It names the voter, so that nobody can sign a copy of another's. */
export function ballotTranscript(poll: Uint8Array, voter: number, ballot: Uint8Array): Uint8Array {
  return transcript('ballot', poll, voter, ballot)
}

export function ballotDigest(poll: Uint8Array, voter: number, ballot: Uint8Array): Uint8Array {
  return sha256(ballotTranscript(poll, voter, ballot))
}
