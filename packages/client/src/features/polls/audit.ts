// The checks from ballots to a result. Every member runs them in the meeting, and `verifyRecord` on a file.
import { concatBytes, equalBytes } from '@noble/curves/utils.js'
import { sha256 } from '@noble/hashes/sha2.js'
import { type PollNotice, type Statement, viewOf } from '@sotto/protocol'
import { type Verdict, verdictOf } from './count/verdict.ts'
import { optionsOf, type Tally } from './count/vote.ts'
import { isShowOfHands } from './notice.ts'
import type { PollJobs } from './poll-jobs.ts'
import type { SumKind, Terms, TrusteeSum } from './scheme.ts'
import { keyOfPost, nextStage, type Statements } from './statements.ts'

/** The terms, and the vouches from which they follow. */
export interface OpenPoll {
  terms: Terms
  vouches: Statements
}

export function openPollOf(notice: PollNotice, id: Uint8Array, vouches: Statements): OpenPoll {
  const publicKeys = vouches.map((vouch) => vouch?.body ?? new Uint8Array())
  return { terms: { notice, id, stage: nextStage('vouches', id, vouches), publicKeys }, vouches }
}

/** The ballots and the trustees' reports on them. Who is counted follows from these alone. */
export interface BallotSet {
  stage: Uint8Array
  ballots: Statements
  reports: Statements
}

/** A trustee's secret key for one ballot's box, published to show that the box is bad. */
export interface Complaint {
  index: number
  secretKey: Uint8Array
}

export const COMPLAINT_BYTES = 34

export const writeComplaints = (complaints: readonly Complaint[]): Uint8Array =>
  concatBytes(...complaints.flatMap(({ index, secretKey }) => [Uint8Array.of(index >> 8, index), secretKey]))

/** Each complaint in the set's reports, with the hash of its box if it is about a ballot of the set. */
export function complaintsIn({
  ballots,
  reports,
}: BallotSet): (Complaint & { trustee: number; box?: Uint8Array })[] {
  return reports.flatMap((report, trustee) =>
    Array.from({ length: (report?.body.length ?? 0) / COMPLAINT_BYTES }, (_, i) => {
      const complaint = report!.body.subarray(i * COMPLAINT_BYTES, (i + 1) * COMPLAINT_BYTES)
      const index = viewOf(complaint).getUint16(0)
      return { trustee, index, secretKey: complaint.subarray(2), box: ballots[index]?.attachments[trustee] }
    }),
  )
}

/** The hashes of the boxes that are needed to judge a set. */
export const citedBoxes = (set: BallotSet): Uint8Array[] => complaintsIn(set).flatMap(({ box }) => box ?? [])

export type BallotFault = 'missing' | 'invalid' | 'bad-share'

export interface Judgement {
  counted: number[]
  leftOut: { index: number; reason: BallotFault }[]
  /** The trustees who complained of a good box. */
  falseComplaints: number[]
  /** The sum of the counted ballots. */
  total: Uint8Array
}

export interface PollResult extends Pick<Judgement, 'leftOut' | 'falseComplaints'> {
  tally: Tally
  verdict: Verdict
}

/** In a show of hands, a ballot's body is one byte: zero if it is blank, or else the option's index plus one. */
export const writeHand = (option: number | undefined): number => (option ?? -1) + 1
export const readHand = (byte = 0): number | undefined => (byte > 0 ? byte - 1 : undefined)

export class Audit {
  readonly #jobs: PollJobs
  readonly #poll: OpenPoll
  /** By ballot, so that a longer list costs only its new ballots. */
  readonly #validity = new Map<string, Promise<boolean>>()

  constructor(jobs: PollJobs, poll: OpenPoll) {
    this.#jobs = jobs
    this.#poll = poll
  }

  /** The ballots whose proofs hold, with a null in the place of each other one. */
  async validOf(ballots: Statements): Promise<Statements> {
    const fresh = ballots.filter((ballot) => ballot && !this.#validity.has(keyOfPost(ballot))) as Statement[]
    const checked = this.#check(fresh)
    for (const [i, ballot] of fresh.entries())
      this.#validity.set(
        keyOfPost(ballot),
        checked.then((valid) => valid[i]!),
      )
    const valid = await Promise.all(
      ballots.map(async (ballot) => ballot && this.#validity.get(keyOfPost(ballot))),
    )
    return ballots.map((ballot, i) => (valid[i] ? ballot : null))
  }

  /** `boxes` are those that `citedBoxes` names, in that order. */
  async judge(set: BallotSet, boxes: readonly Uint8Array[]): Promise<Judgement> {
    const { terms, vouches } = this.#poll
    const valid = await this.validOf(set.ballots)
    const complaints = complaintsIn(set)
    const cited = complaints.filter(({ box }) => box)
    const keys = cited.length > 0 ? await this.#jobs.boxKeys(cited.map(({ secretKey }) => secretKey)) : []
    // A box that fails under some other key than the trustee gave out shows nothing.
    const dealt = cited.flatMap((complaint, i) => {
      const { index, trustee } = complaint
      const isOwnKey = equalBytes(sha256(keys[i]!), vouches[trustee]!.attachments[index]!)
      return isOwnKey && valid[index]
        ? { ...complaint, complaint, body: valid[index].body, box: boxes[i]! }
        : []
    })
    const shares = dealt.length > 0 ? await this.#jobs.openBoxes(terms, dealt) : []
    const upheld = new Set(dealt.filter((_, i) => !shares[i]).map(({ complaint }) => complaint))
    const badlyShared = new Set([...upheld].map(({ index }) => index))

    const faults = set.ballots.map((ballot, index): BallotFault | undefined =>
      !ballot ? 'missing' : !valid[index] ? 'invalid' : badlyShared.has(index) ? 'bad-share' : undefined,
    )
    const counted = [...faults.keys()].filter((index) => !faults[index])
    const bodies = counted.map((index) => set.ballots[index]!.body)
    return {
      counted,
      leftOut: faults.flatMap((reason, index) => (reason ? { index, reason } : [])),
      falseComplaints: [
        ...new Set(complaints.filter((one) => !upheld.has(one)).map(({ trustee }) => trustee)),
      ],
      total: isShowOfHands(terms.notice)
        ? concatBytes(...bodies)
        : await this.#jobs.run('addBallots', terms, bodies),
    }
  }

  checkSum({ total }: Judgement, sum: Statement): Promise<boolean> {
    return this.#jobs.run('checkSum', this.#poll.terms, total, sum.type as SumKind, asSum(sum))
  }

  openTurnout({ total }: Judgement, sums: readonly Statement[]): Promise<number | undefined> {
    return this.#jobs.run('openTurnout', this.#poll.terms, total, sums.map(asSum))
  }

  /** A show of hands needs no sums. */
  async openTotals(judgement: Judgement, sums: readonly Statement[]): Promise<PollResult | undefined> {
    const { terms } = this.#poll
    const { notice } = terms
    const { total, counted, leftOut, falseComplaints } = judgement
    const tally = isShowOfHands(notice)
      ? tallyOfHands(notice, counted, total)
      : await this.#jobs.run('openTotals', terms, total, sums.map(asSum), counted)
    const turnout = { present: weightOf(notice, counted), roll: weightOf(notice, [...notice.roll.keys()]) }
    return tally && { tally, verdict: verdictOf(notice, tally, turnout), leftOut, falseComplaints }
  }

  async #check(ballots: readonly Statement[]): Promise<boolean[]> {
    const { terms } = this.#poll
    if (isShowOfHands(terms.notice))
      return ballots.map(
        ({ body }) => body.length === 1 && body[0]! <= optionsOf(terms.notice.question)!.length,
      )
    const bodies = ballots.map(({ index, body }) => ({ index, body }))
    return bodies.length > 0 ? this.#jobs.run('checkBallots', terms, bodies) : []
  }
}

const asSum = ({ index, body }: Statement): TrusteeSum => ({ trustee: index, body })

const weightOf = ({ roll }: PollNotice, ballots: readonly number[]): number =>
  ballots.reduce((sum, index) => sum + roll[index]!.weight, 0)

function tallyOfHands(notice: PollNotice, counted: readonly number[], hands: Uint8Array): Tally {
  const voted = counted.filter((_, i) => readHand(hands[i]) !== undefined)
  const counts = optionsOf(notice.question)!.map((_, option) =>
    weightOf(
      notice,
      counted.filter((_index, i) => readHand(hands[i]) === option),
    ),
  )
  return { ballots: counted.length, voted: voted.length, weight: weightOf(notice, voted), counts }
}
