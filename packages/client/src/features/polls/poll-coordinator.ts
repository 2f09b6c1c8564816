import { equalBytes } from '@noble/curves/utils.js'
import {
  type PollAbortReason,
  type BallotRefusal,
  type BallotCommitment,
  type LeaderMessage,
  type PollBroadcast,
  type PollNotice,
  type OfType,
  type ServerMessage,
  type TrusteeStatement,
  type TrusteeStep,
  UserError,
} from '@sotto/protocol'
import { PollTranscript } from './poll-transcript.ts'
import { jointKeyOf } from './joint-key.ts'

const FOR_TRUSTEES: readonly TrusteeStep[] = ['offer', 'seed', 'deal-commitment', 'deal', 'set']
const TIMEOUT_MS = {
  /** For a trustee to come back. */
  away: 8000,
  /** For voters to commit, and again for them to reveal their ballots. */
  voters: 8000,
  eachVoter: 10,
  /** For members to resend their messages after the leader has reconnected. */
  resumed: 2000,
  stalled: 45_000,
}

export interface PollCoordinatorOptions {
  isPresent: (member: number) => boolean
  now: () => number
  broadcast(message: PollBroadcast, to: 'all' | 'trustees'): void
  send(message: LeaderMessage): void
}

/** The leader's side of one poll: it relays, announces stages and enforces timeouts, but learns no secret. */
export class PollCoordinator {
  readonly transcript: PollTranscript
  readonly #options: PollCoordinatorOptions
  readonly #commitments = new Map<number, BallotCommitment>()
  #lastProgressAt: number
  #tooFewSince: number | undefined
  #votersDeadline = Infinity
  #pausedUntil = 0

  constructor(notice: PollNotice, options: PollCoordinatorOptions) {
    this.transcript = new PollTranscript(notice, options.isPresent)
    this.#options = options
    this.#lastProgressAt = options.now()
  }

  get over(): boolean {
    const { failure, notice } = this.transcript
    return failure !== undefined || this.transcript.authorsOf('partials').length >= notice.threshold
  }

  close(): void {
    if (this.over || this.transcript.closed) throw new UserError('state', 'No poll is open.')
    if (!this.transcript.isAgreed('key'))
      throw new UserError('state', 'The trustees are still making this poll’s key.')
    this.#announce({ type: 'close' })
    this.#setVotersDeadline()
  }

  /** Once the trustees have the total, they decrypt it whatever the leader says. */
  cancel(): void {
    if (!this.over && this.transcript.announced('set'))
      throw new UserError('state', 'The trustees are already opening the total.')
    this.abandon('cancelled')
  }

  /** Call after the leader has reconnected. Members are about to resend whatever may have been lost. */
  resume(): void {
    const { transcript } = this
    this.#lastProgressAt = this.#options.now()
    this.#pausedUntil = this.#lastProgressAt + TIMEOUT_MS.resumed
    this.#tooFewSince = undefined
    if (!transcript.announced('list')) this.#setVotersDeadline()
    else if (!transcript.announced('set')) this.#openBox([...this.#commitments.values()])
  }

  abandon(reason: PollAbortReason): void {
    if (this.over) return
    this.#announce({ type: 'abandoned', reason })
    this.#options.send({ type: 'ballot-box-drop' })
  }

  receiveStatement(statement: TrusteeStatement): void {
    const { transcript, over } = this
    if (!transcript.add(statement)) return
    this.#lastProgressAt = this.#options.now()
    this.#options.broadcast(statement, FOR_TRUSTEES.includes(statement.step) ? 'trustees' : 'all')
    const jointKey = statement.step === 'deal' && jointKeyOf(transcript)
    if (jointKey) this.#announce(jointKey)
    if (this.over && !over) this.#options.send({ type: 'ballot-box-drop' })
    this.advance()
  }

  receiveCommitment(commitment: BallotCommitment): BallotRefusal | void {
    const { transcript } = this
    if (!transcript.isSigned(commitment)) return 'unsigned'
    const earlier = this.#commitments.get(commitment.voter)
    if (earlier) return equalBytes(earlier.digest, commitment.digest) ? undefined : 'second'
    if (!transcript.closed || transcript.announced('list') || this.over) return 'late'
    this.#commitments.set(commitment.voter, commitment)
    if (this.#commitments.size === transcript.notice.roll.length) this.advance()
  }

  receiveTotal({ voters, sum }: OfType<ServerMessage, 'ballot-box-total'>): void {
    const { transcript } = this
    if (this.over || !transcript.announced('list') || transcript.announced('set')) return
    if (voters.length < transcript.parameters.quorum) this.abandon('too-few-ballots')
    else this.#announce({ type: 'total', voters, sum })
  }

  /** Moves to the next stage, or gives up, if it is time to. Call it periodically. */
  advance(): void {
    const { transcript } = this
    const now = this.#options.now()
    if (this.over || now < this.#pausedUntil) return
    const hasKey = transcript.isAgreed('key')
    const available = new Set([...transcript.remaining, ...transcript.authorsOf('partials')]).size
    const tooFew = available < (hasKey ? transcript.notice.threshold : transcript.trustees.length)
    this.#tooFewSince = tooFew ? (this.#tooFewSince ?? now) : undefined
    if (now - (this.#tooFewSince ?? now) > TIMEOUT_MS.away)
      return this.abandon(hasKey ? 'too-few-trustees' : 'trustee-left')
    if (hasKey && !transcript.closed) return
    if (now - this.#lastProgressAt > TIMEOUT_MS.stalled) return this.abandon('stalled')

    if (transcript.closed && !transcript.announced('list')) {
      const awaited = transcript.notice.roll.some(
        ([member], voter) => !this.#commitments.has(voter) && this.#options.isPresent(member),
      )
      if (!awaited || now > this.#votersDeadline) this.#announceList()
    } else if (transcript.isAgreed('list') && !transcript.announced('set')) {
      if (this.#votersDeadline === Infinity) this.#setVotersDeadline()
      if (now > this.#votersDeadline) this.#options.send({ type: 'ballot-box-close' })
    }
  }

  #announceList(): void {
    const { parameters } = this.transcript
    const commitments = [...this.#commitments.values()].sort((a, b) => a.voter - b.voter)
    if (commitments.length < parameters.quorum) return this.abandon('too-few-ballots')
    this.#openBox(commitments)
    this.#announce({
      type: 'list',
      commitments: commitments.map(({ voter, digest, signature }) => [voter, digest, signature]),
    })
  }

  #openBox(commitments: readonly BallotCommitment[]): void {
    const { id: poll, parameters } = this.transcript
    const digests = commitments.map(({ voter, digest }): [number, Uint8Array] => [voter, digest])
    this.#votersDeadline = Infinity
    this.#options.send({ type: 'ballot-box-open', poll, slots: parameters.scaling.slots, digests })
  }

  #setVotersDeadline(): void {
    this.#votersDeadline =
      this.#options.now() + TIMEOUT_MS.voters + TIMEOUT_MS.eachVoter * this.transcript.notice.roll.length
  }

  #announce(message: PollBroadcast): void {
    if (!this.transcript.add(message)) return
    this.#lastProgressAt = this.#options.now()
    this.#options.broadcast(message, 'all')
  }
}
