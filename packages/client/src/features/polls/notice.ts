// What follows from a poll's notice alone.
import { equalBytes } from '@noble/curves/utils.js'
import { POLL_LIMITS, type PollNotice } from '@sotto/protocol'

/** A ballot of an average ends in four counters: the weight that did and did not vote, and the same by heads. */
export const COUNTED_SLOTS = 4
export const LONGEST_VECTOR = POLL_LIMITS.slots - COUNTED_SLOTS

export const majorityOf = (count: number): number => Math.floor(count / 2) + 1

export const isShowOfHands = ({ chairs }: PollNotice): boolean => chairs.length > 0

/**
 * How many trustees must approve one set of ballots before any sum is published. Two such groups have
 * `threshold` trustees in common, so one of those is honest, and approves only one set.
 */
export const quorumOfTrustees = (trustees: number, threshold: number): number =>
  Math.ceil((trustees + threshold) / 2)

export const trusteesNeeded = ({ trustees, threshold }: PollNotice): number =>
  quorumOfTrustees(trustees.length, threshold)

export const approvalsNeeded = (notice: PollNotice): number =>
  isShowOfHands(notice) ? 1 : trusteesNeeded(notice)

/** For each voter's member number, the indexes of their ballots on the roll. */
export function ballotsByVoter({ roll }: PollNotice): Map<number, number[]> {
  return Map.groupBy(roll.keys(), (index) => roll[index]!.member)
}

export function ballotsOf({ roll }: PollNotice, key: Uint8Array): number[] {
  return [...roll.keys()].filter((index) => equalBytes(roll[index]!.key, key))
}

/** The total is opened only if this many people really voted. An average needs every party. */
export function votersNeeded(notice: PollNotice): number {
  return notice.question.kind === 'vector' ? ballotsByVoter(notice).size : POLL_LIMITS.voters.least
}

/** Whether these ballots may be counted: those of most of the voters, and of each voter all or none. */
export function isCountable(notice: PollNotice, ballots: readonly unknown[]): boolean {
  const voters = [...ballotsByVoter(notice).values()]
  const whole = voters.filter((own) => own.every((index) => ballots[index]))
  const least = isShowOfHands(notice) ? 0 : Math.max(votersNeeded(notice), majorityOf(voters.length))
  return whole.length >= least && whole.flat().length === ballots.filter(Boolean).length
}
