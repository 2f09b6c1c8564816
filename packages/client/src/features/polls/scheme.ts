import type { PollNotice } from '@sotto/protocol'
import type { Tally, Vote } from './count/vote.ts'

/** Every share has this size, so that a box says nothing of the question. */
export const SHARE_BYTES = 384

/** All that is public and fixed once voting is open. */
export interface Terms {
  notice: PollNotice
  id: Uint8Array
  /** The hash of the id and the trustees' vouches. */
  stage: Uint8Array
  /** The body of each trustee's vouch. */
  publicKeys: Uint8Array[]
}

export interface BallotBody {
  /** Its index on the roll. */
  index: number
  body: Uint8Array
}

/** Trustees first open how many people voted, and only then the votes. */
export type SumKind = 'turnout' | 'totals'

export interface TrusteeSum {
  trustee: number
  body: Uint8Array
}

/** How ballots are hidden, checked and added. It keeps no state, and any bytes that it is given may be a cheat's. */
export interface Scheme {
  createKeyShare(id: Uint8Array): { keyShare: Uint8Array; publicKey: Uint8Array }
  /**
   * Returns the public body, and a secret share for each trustee. `hasVoted` is whether any of this person's
   * ballots is not blank. Undefined if a trustee's public key is malformed.
   */
  createBallot(
    terms: Terms,
    index: number,
    vote: Vote | undefined,
    hasVoted: boolean,
  ): { body: Uint8Array; shares: Uint8Array[] } | undefined
  checkBallots(terms: Terms, ballots: readonly BallotBody[]): boolean[]
  /** From here on, ballots must have passed `checkBallots`. */
  checkShares(
    terms: Terms,
    dealt: readonly (BallotBody & { trustee: number; share: Uint8Array })[],
  ): boolean[]
  addBallots(terms: Terms, bodies: readonly Uint8Array[]): Uint8Array
  addShares(
    terms: Terms,
    total: Uint8Array,
    shares: readonly Uint8Array[],
    keyShare: Uint8Array,
  ): Record<SumKind, Uint8Array>
  checkSum(terms: Terms, total: Uint8Array, kind: SumKind, sum: TrusteeSum): boolean
  /** These take `threshold` good sums. They return undefined if no honest ballots could have that total. */
  openTurnout(terms: Terms, total: Uint8Array, sums: readonly TrusteeSum[]): number | undefined
  openTotals(
    terms: Terms,
    total: Uint8Array,
    sums: readonly TrusteeSum[],
    counted: readonly number[],
  ): Tally | undefined
}
