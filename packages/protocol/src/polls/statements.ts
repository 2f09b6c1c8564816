// What members post on a poll's bulletin board. Each is signed, and then sealed under the poll's key.
import { z } from 'zod'
import { Membership } from '../session/attestations.ts'
import { Signature, SigningKey } from '../session/identity.ts'
import { NAME_HASH_BYTES } from '../session/leader-state.ts'
import { bytes, list, message, u32 } from '../wire/encoding.ts'
import { BOARD_LIMITS, POLL_LIMITS } from './limits.ts'
import { Attachments, Digest } from './messages.ts'

/** `on` is the hash of what the post builds on. The signature covers the attachments' hashes too. */
const signed = { on: Digest, attachments: Attachments, signature: Signature }

/** From a voter or a trustee, in this order. A poll's record is made of these. */
export const Statement = z.object({
  type: z.enum(['vouch', 'ballot', 'report', 'approval', 'turnout', 'totals']),
  /** Of a ballot on the roll, or else of a trustee. In a show of hands, an approval's is that of a chair. */
  index: u32,
  body: bytes(0, BOARD_LIMITS.postBytes),
  ...signed,
})
export type Statement = z.infer<typeof Statement>

export const PollAbortReason = z.enum([
  'cancelled',
  'trustee-left',
  'too-few-trustees',
  'too-few-ballots',
  'leader-changed',
  'stalled',
])
export type PollAbortReason = z.infer<typeof PollAbortReason>

const byKey = { key: SigningKey, ...signed }
/** The hashes of statements, with a null for each that is lacking. */
const fromTrustees = list(Digest.nullable(), POLL_LIMITS.trustees.most)
const ballots = list(Digest.nullable(), POLL_LIMITS.voters.most)

/** From whoever leads. They choose among the statements, so that everyone builds on the same ones. */
export const Announcement = z.discriminatedUnion('type', [
  /** Its attachments are the sealed notice, in pieces. */
  message('notice', byKey),
  message('open', { vouches: fromTrustees, ...byKey }),
  message('close', byKey),
  /** It is made again whenever another ballot comes in, until there is a `set`. */
  message('list', { ballots, ...byKey }),
  message('set', { ballots, reports: fromTrustees, ...byKey }),
  message('abandoned', { reason: PollAbortReason, ...byKey }),
])
export type Announcement = z.infer<typeof Announcement>

/** From a member whose number the notice gives to another key. Their membership proves that it is theirs. */
export const Objection = message('objection', {
  membership: Membership,
  nameHash: bytes(NAME_HASH_BYTES),
  ...byKey,
})
export type Objection = z.infer<typeof Objection>

export const PollPost = z.discriminatedUnion('type', [Statement, Announcement, Objection])
export type PollPost = z.infer<typeof PollPost>
