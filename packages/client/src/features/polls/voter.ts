import { equalBytes } from '@noble/curves/utils.js'
import { t, UserError } from '@sotto/protocol'
import { writeHand } from './audit.ts'
import { type Vote, voteProblem } from './count/vote.ts'
import { isShowOfHands } from './notice.ts'
import type { RoleContext } from './role.ts'
import { type Steps, until } from './step-runner.ts'

/**
 * Holds a person's votes until the close, and then casts a ballot for each of their places on the roll, blank
 * or not. It keeps none of a ballot's secrets, so nobody can make it show how that ballot voted.
 */
export class Voter {
  /** Their indexes on the roll. */
  readonly ballots: readonly number[]
  readonly #context: RoleContext

  constructor(context: RoleContext, ballots: readonly number[]) {
    this.#context = context
    this.ballots = ballots
  }

  /** For each of this person's ballots. */
  get votes(): (Vote | undefined)[] {
    const votes = new Map(this.#context.state.votes)
    return this.ballots.map((index) => votes.get(index))
  }

  /** `ballot` counts among this person's own. Without it, the vote is for all of them. */
  choose(vote: Vote | undefined, ballot: number | undefined): void {
    const { state, transcript } = this.#context
    const { question, roll } = transcript.notice
    if (ballot !== undefined && this.ballots[ballot] === undefined)
      throw new UserError(
        'not-found',
        t('You have {count} ballots, counted from 0.', { count: this.ballots.length }),
      )
    const chosen = ballot === undefined ? this.ballots : [this.ballots[ballot]!]
    const problem = vote !== undefined && voteProblem(question, vote, roll[chosen[0]!]!.weight)
    if (problem) throw new UserError('invalid', problem)
    state.votes = state.votes!.filter(([index]) => !chosen.includes(index))
    if (vote !== undefined) for (const index of chosen) state.votes.push([index, structuredClone(vote)])
  }

  /** `mayCast` is whether the trustees have been seen to be who the notice says. */
  async *steps(mayCast: () => boolean): Steps {
    const { transcript, jobs, state } = this.#context
    const { terms, vouches } = yield* until(() => transcript.open)
    const keysFor = (index: number): Uint8Array[] =>
      vouches.flatMap((vouch) => vouch?.attachments[index] ?? [])
    const keys = yield* until(() => this.#context.attachments(this.ballots.flatMap(keysFor)))

    yield () => transcript.announced('close') && mayCast()
    const isCast = transcript.handedIn[this.ballots[0]!] !== null
    if (
      isCast ||
      !state.votes ||
      transcript.announced('set') ||
      !equalBytes(state.castOn ?? terms.stage, terms.stage)
    )
      return
    const { votes } = this
    const hasVoted = votes.some((vote) => vote !== undefined)
    // An average has no proofs, so a cheat could make up for blanks in the turnout, and read the one real vector.
    if (!hasVoted && transcript.notice.question.kind === 'vector') return
    state.castOn = terms.stage
    this.#context.save()
    for (const [i, index] of this.ballots.entries()) {
      const ownKeys = vouches.map((vouch) => (vouch ? keys.shift() : undefined))
      const ballot = isShowOfHands(transcript.notice)
        ? { body: Uint8Array.of(writeHand(votes[i] as number | undefined)), boxes: [] }
        : await jobs.createBallot(terms, index, votes[i], hasVoted, ownKeys)
      if (ballot) this.#context.post({ type: 'ballot', index, on: terms.stage }, ballot.body, ballot.boxes)
    }
  }
}
