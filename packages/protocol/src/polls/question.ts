import { z } from 'zod'
import { list } from '../wire/encoding.ts'
import { singleLineText } from '../wire/text.ts'
import { POLL_LIMITS } from './limits.ts'

const text = singleLineText(POLL_LIMITS.questionLength)
const option = singleLineText(POLL_LIMITS.optionLength)
const bound = z.number().min(-POLL_LIMITS.magnitude).max(POLL_LIMITS.magnitude)

export const Question = z.discriminatedUnion('kind', [
  /** Yes, no or abstain. */
  z.object({ kind: z.literal('motion'), text }),
  z.object({ kind: z.literal('choice'), text, options: list(option, POLL_LIMITS.options.most) }),
  /** The options are the candidates. A voter chooses up to `seats` of them. */
  z.object({
    kind: z.literal('election'),
    text,
    options: list(option, POLL_LIMITS.candidates.most),
    seats: z.int(),
  }),
  /** A vote is `min` plus a whole number of steps. With no `step`, it is rounded to the finest there can be. */
  z.object({ kind: z.literal('number'), text, min: bound, max: bound, step: z.number().optional() }),
  /** For scripts. A weight on the roll is then an upper bound, and the true weight stays secret. */
  z.object({ kind: z.literal('vector'), text, min: bound, max: bound, length: z.int() }),
])
export type Question = z.infer<typeof Question>

/** How a poll is decided. Amounts are weights, which are heads unless the poll is weighted. */
export const Rule = z.object({
  /** What a motion needs: more than a half, or at least any other fraction. */
  fraction: z.tuple([z.int(), z.int()]),
  /** The base of that fraction. Someone is present if their ballot is counted, even if it is blank. */
  of: z.enum(['cast', 'present', 'roll']),
  /** Whether abstentions are part of the base. */
  abstentions: z.boolean(),
  /** How much must be present for the poll to decide anything. Zero is no quorum. */
  quorum: z.int(),
  /** Members who are not in the meeting, and so get no ballot. They add to the base `roll`. */
  absent: z.int(),
})
export type Rule = z.infer<typeof Rule>

export const PollDraft = z.object({ question: Question, rule: Rule, showOfHands: z.boolean() })
export type PollDraft = z.infer<typeof PollDraft>

/** The polls that a host has prepared for one meeting. It is stored, so it must stay readable. */
export const PollDrafts = z.object({ version: z.literal(1), drafts: list(PollDraft, POLL_LIMITS.drafts) })
export type PollDrafts = z.infer<typeof PollDrafts>
