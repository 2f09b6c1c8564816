import { z } from 'zod'
import { SigningKey } from '../session/identity.ts'
import { MemberId } from '../session/roster.ts'
import { bytes, list, u32 } from '../wire/encoding.ts'
import { LIMITS } from '../wire/limits.ts'
import { DisplayName } from '../wire/text.ts'
import { POLL_LIMITS } from './limits.ts'
import { Question, Rule } from './question.ts'

export const PollPerson = z.object({ member: MemberId, name: DisplayName, key: SigningKey })
export type PollPerson = z.infer<typeof PollPerson>

/** One ballot, and the person who casts it. A voter has one more entry for each proxy that they hold. */
export const RollEntry = PollPerson.extend({ weight: z.int(), proxyFor: DisplayName.optional() })
export type RollEntry = z.infer<typeof RollEntry>

/** Everything about a poll that is fixed before it begins. Its hash is the poll's id. Records hold it. */
export const PollNotice = z.object({
  nonce: bytes(16),
  /** By the leader's clock, in milliseconds since 1970. */
  date: z.int().min(0).max(8.64e15),
  question: Question,
  rule: Rule,
  /** Statements name a ballot or a trustee by its index here. */
  roll: list(RollEntry, POLL_LIMITS.voters.most),
  /** A show of hands has none. */
  trustees: list(PollPerson, POLL_LIMITS.trustees.most),
  threshold: u32,
  /** Only a show of hands has these: the keys of those who may lead, one of whom approves its ballots. */
  chairs: list(SigningKey, 1 + LIMITS.coHosts),
})
export type PollNotice = z.infer<typeof PollNotice>
