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
/** How long a trustee may be away, how long voters have to commit or hand in, and how long nothing may happen. */
const PATIENCE_MS = { away: 8000, voters: 8000, eachVoter: 10, resumed: 2000, stalled: 45_000 }

export interface PollCoordinatorOptions {
  isPresent: (member: number) => boolean
  now: () => number
  post(letter: PollBroadcast, to: 'all' | 'trustees'): void
  send(message: LeaderMessage): void
}

/** The leader's part in one poll. It passes on what trustees say, and keeps the time. It learns nothing that they do not. */
export class PollCoordinator {
  readonly transcript: PollTranscript
  readonly #options: PollCoordinatorOptions
  readonly #commitments = new Map<number, BallotCommitment>()
  /** When something last happened, since when too few trustees have been there, and when voters' time is up. */
  #movedAt: number
  #shortSince: number | undefined
  #votersUntil = Infinity
  #restUntil = 0

  constructor(notice: PollNotice, options: PollCoordinatorOptions) {
    this.transcript = new PollTranscript(notice, options.isPresent)
    this.#options = options
    this.#movedAt = options.now()
  }

  get over(): boolean {
    const { transcript } = this
    return transcript.failure !== undefined || this.#opened.length >= transcript.notice.threshold
  }

  close(): void {
    if (this.over || this.transcript.closed) throw new UserError('state', 'No poll is open.')
    if (!this.transcript.isAgreed('key'))
      throw new UserError('state', 'The trustees are still making this poll’s key.')
    this.#announce({ type: 'close' })
    this.#giveVotersTime()
  }

  /** Once the trustees have the total, they open it whatever the leader says. */
  cancel(): void {
    if (!this.over && this.transcript.announced('set'))
      throw new UserError('state', 'The trustees are already opening the total.')
    this.abandon('cancelled')
  }

  /** After the leader's own connection was lost, with whatever was on its way. Everyone is about to send theirs again. */
  resume(): void {
    const { transcript } = this
    this.#movedAt = this.#options.now()
    this.#restUntil = this.#movedAt + PATIENCE_MS.resumed
    this.#shortSince = undefined
    if (!transcript.announced('list')) this.#giveVotersTime()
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
    this.#movedAt = this.#options.now()
    this.#options.post(statement, FOR_TRUSTEES.includes(statement.step) ? 'trustees' : 'all')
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

  /** Call at each cue too. */
  advance(): void {
    const { transcript } = this
    const now = this.#options.now()
    if (this.over || now < this.#restUntil) return
    const keyed = transcript.isAgreed('key')
    const able = new Set([...transcript.remaining, ...this.#opened]).size
    const short = able < (keyed ? transcript.notice.threshold : transcript.trustees.length)
    this.#shortSince = short ? (this.#shortSince ?? now) : undefined
    if (now - (this.#shortSince ?? now) > PATIENCE_MS.away)
      return this.abandon(keyed ? 'too-few-trustees' : 'trustee-left')
    if (keyed && !transcript.closed) return
    if (now - this.#movedAt > PATIENCE_MS.stalled) return this.abandon('stalled')

    if (transcript.closed && !transcript.announced('list')) {
      const awaited = transcript.notice.roll.some(
        ([member], voter) => !this.#commitments.has(voter) && this.#options.isPresent(member),
      )
      if (!awaited || now > this.#votersUntil) this.#fixList()
    } else if (transcript.isAgreed('list') && !transcript.announced('set')) {
      if (this.#votersUntil === Infinity) this.#giveVotersTime()
      if (now > this.#votersUntil) this.#options.send({ type: 'ballot-box-close' })
    }
  }

  get #opened(): number[] {
    return this.transcript.trustees.filter((trustee) => this.transcript.statement('partials', trustee))
  }

  #fixList(): void {
    const { parameters: terms } = this.transcript
    const commitments = [...this.#commitments.values()].sort((a, b) => a.voter - b.voter)
    if (commitments.length < terms.quorum) return this.abandon('too-few-ballots')
    this.#openBox(commitments)
    this.#announce({
      type: 'list',
      commitments: commitments.map(({ voter, digest, signature }) => [voter, digest, signature]),
    })
  }

  #openBox(commitments: readonly BallotCommitment[]): void {
    const { id: poll, parameters: terms } = this.transcript
    const digests = commitments.map(({ voter, digest }): [number, Uint8Array] => [voter, digest])
    this.#votersUntil = Infinity
    this.#options.send({ type: 'ballot-box-open', poll, slots: terms.scaling.slots, digests })
  }

  #giveVotersTime(): void {
    this.#votersUntil =
      this.#options.now() + PATIENCE_MS.voters + PATIENCE_MS.eachVoter * this.transcript.notice.roll.length
  }

  #announce(letter: PollBroadcast): void {
    if (!this.transcript.add(letter)) return
    this.#movedAt = this.#options.now()
    this.#options.post(letter, 'all')
  }
}
