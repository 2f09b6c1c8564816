// What can be derived from a poll's notice alone.
import { bytesToHex } from '@noble/curves/utils.js'
import {
  decryptionShareLayout,
  type Scaling,
  scalingFor,
  type ShareAssignment,
  assignShares,
} from '@sotto/he-wasm/polls'
import { type PollNotice, POLL_LIMITS, type Question } from '@sotto/protocol'

/** A ballot ends in four counters: the weight that did and did not vote, and the same by headcount. */
export const COUNTED_SLOTS = 4
/** All of a trustee's decryption shares must fit in one message. */
const MAX_DECRYPTION_SHARE_BYTES = 100_000

export interface PollParameters {
  shares: ShareAssignment[]
  scaling: Scaling
  /** The total of fewer ballots than this is never decrypted. */
  quorum: number
}

export const majorityOf = (count: number): number => Math.floor(count / 2) + 1

/** All polls but vectors have the same number of slots, so a ballot's size does not reveal the question. */
function slotsOf(question: Question): number {
  return Math.max(POLL_LIMITS.options.most, question.kind === 'vector' ? question.length : 0) + COUNTED_SLOTS
}

export function parametersOf({ question, roll, trustees, threshold }: PollNotice): PollParameters {
  const shares = assignShares(trustees.length, threshold)
  const bound = roll.reduce((sum, [, , weight]) => sum + weight, 0)
  return {
    shares,
    scaling: scalingFor({ slots: slotsOf(question), bound, ballots: roll.length, shares: shares.length }),
    quorum: Math.max(POLL_LIMITS.voters.least, majorityOf(roll.length)),
  }
}

/** The most numbers that one poll can average. */
export function longestVector(trustees: number, threshold: number): number {
  const held = assignShares(trustees, threshold).filter(({ holders }) => holders.includes(0)).length
  const slotsThatFit = Math.floor(MAX_DECRYPTION_SHARE_BYTES / held / decryptionShareLayout(1).bytes)
  return Math.min(POLL_LIMITS.slots, slotsThatFit) - COUNTED_SLOTS
}

/** Why this poll cannot be held, if it cannot. The leader checks this, and each member checks again. */
export function noticeProblem({ question, roll, trustees, threshold }: PollNotice): string | undefined {
  const within = (count: number, { least, most }: { least: number; most: number }): boolean =>
    count >= least && count <= most
  const distinct = (people: readonly [number, Uint8Array, ...unknown[]][]): boolean =>
    new Set(people.flatMap(([member, key]) => [member, bytesToHex(key)])).size === 2 * people.length
  const { voters, options, totalWeight } = POLL_LIMITS
  if (!within(roll.length, voters)) return `A poll needs from ${voters.least} to ${voters.most} voters.`
  if (!within(trustees.length, POLL_LIMITS.trustees))
    return `A poll needs from ${POLL_LIMITS.trustees.least} to ${POLL_LIMITS.trustees.most} trustees.`
  if (!distinct(roll) || !distinct(trustees)) return 'Nobody can be on the roll twice, or be a trustee twice.'
  if (!Number.isInteger(threshold) || threshold < 2 || threshold > trustees.length)
    return `From 2 to ${trustees.length} trustees can be needed to open the result.`
  if (!roll.every(([, , weight]) => Number.isInteger(weight) && weight >= 1))
    return 'A weight is a whole number, and at least 1.'
  if (roll.reduce((sum, [, , weight]) => sum + weight, 0) > totalWeight)
    return `The weights can add up to at most ${totalWeight.toLocaleString('en')}.`
  if (
    question.kind === 'choice' &&
    (!within(question.options.length, options) || new Set(question.options).size < question.options.length)
  )
    return `Give from ${options.least} to ${options.most} options, all different.`
  if ('min' in question && !(question.min < question.max))
    return 'The lowest number must be below the highest.'
  if (question.kind === 'vector' && question.length > longestVector(trustees.length, threshold))
    return `With these trustees, one poll can average at most ${longestVector(trustees.length, threshold)} numbers.`
  return undefined
}
