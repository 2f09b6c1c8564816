import { z } from 'zod'
import { SigningKey } from '../session/identity.ts'
import { MemberId } from '../session/roster.ts'
import { bytes, list, u32 } from '../wire/encoding.ts'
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
