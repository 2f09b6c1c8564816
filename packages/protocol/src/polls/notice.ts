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
  /** The weight of the whole roll. Up to this, counts are exact. */
  totalWeight: 1e9,
  /** The absolute value of either end of a range. */
  magnitude: 1e12,
  /** The values in one ballot: a vector's numbers, and four totals that every poll has. */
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
  /** For scripts. A weight on the roll is then an upper bound, and the true weight stays secret. */
  z.object({ kind: z.literal('vector'), text, min: bound, max: bound, length: z.int().min(1) }),
])
export type Question = z.infer<typeof Question>

/** Everything about a poll that is fixed before it begins. Its hash is the poll's id. */
export const PollNotice = z.object({
  nonce: bytes(16),
  question: Question,
  /** Each voter's member number, key and weight. Other messages name voters and trustees by index. */
  roll: list(z.tuple([MemberId, SigningKey, z.int().min(1)]), POLL_LIMITS.voters.most),
  trustees: list(z.tuple([MemberId, SigningKey]), POLL_LIMITS.trustees.most),
  threshold: u32,
})
export type PollNotice = z.infer<typeof PollNotice>
