import { equalBytes } from '@noble/curves/utils.js'
import {
  ballotDigest,
  type BallotRefusal,
  type ClientMessage,
  type PollBroadcast,
  type PollNotice,
  type PollReply,
  type Signer,
  UserError,
} from '@sotto/protocol'
import type { PollJobs } from './poll-jobs.ts'
import { combineDecryptionShares } from './decryption-shares.ts'
import { PollTranscript, type PollFailure } from './poll-transcript.ts'
import { StepRunner, type Steps } from './step-runner.ts'
import { type Tally, valuesOf, type Vote, voteProblem } from './tally.ts'
import { Trustee } from './trustee.ts'

export interface PollParticipantOptions {
  signer: Signer
  isPresent: (member: number) => boolean
  jobs: PollJobs
  reply(reply: PollReply): void
  send(message: ClientMessage): void
}

/** One member's side of one poll, as a voter, a trustee, both or an observer. */
export class PollParticipant {
  readonly transcript: PollTranscript
  /** This person's index on the roll. */
  readonly voter: number | undefined
  readonly trustee: Trustee | undefined
  /** It stays on this device until the poll closes, so it can be changed, and nobody knows it exists. */
  vote: Vote | undefined
  refusal: BallotRefusal | undefined
  tally: Tally | undefined
  readonly #options: PollParticipantOptions
  readonly #runners: StepRunner[] = []
  readonly #replies: PollReply[] = []
  #ballot: { digest: Uint8Array; message: ClientMessage; sent: boolean } | undefined
  #voided: PollFailure | undefined

  /** A trustee who comes `late` has reloaded and lost its shares, so it resigns. */
  constructor(notice: PollNotice, late: boolean, options: PollParticipantOptions) {
    const { signer, jobs } = options
    const transcript = (this.transcript = new PollTranscript(notice, options.isPresent))
    const indexIn = (people: readonly [number, Uint8Array, ...unknown[]][]): number | undefined => {
      const index = people.findIndex(([, key]) => equalBytes(key, signer.publicKey))
      return index < 0 ? undefined : index
    }
    this.#options = options
    this.voter = indexIn(notice.roll)
    if (this.voter !== undefined) this.#runners.push(new StepRunner(this.#castBallot(this.voter)))

    const me = indexIn(notice.trustees)
    if (me === undefined) return
    if (late) {
      this.#reply(transcript.signStatement(signer, me, 'resignation', new Uint8Array()))
      return
    }
    this.trustee = new Trustee({
      transcript,
      me,
      jobs,
      publish: (step, body) => this.#reply(transcript.signStatement(signer, me, step, body)),
      fetch: (voters) => options.send({ type: 'ballot-request', voters }),
    })
    this.#runners.push(new StepRunner(this.trustee.steps()))
  }

  /** A result stands whatever the leader says later, unless a decryption share contradicts it. */
  get failure(): PollFailure | undefined {
    return this.#voided ?? (this.tally ? undefined : this.transcript.failure)
  }

  /** Once there is a result: whether this person's own ballot is among those that the trustees added. */
  get counted(): boolean {
    const { transcript, voter } = this
    return (
      this.tally !== undefined && this.#isListed() && transcript.announced('set')!.voters.includes(voter!)
    )
  }

  choose(vote: Vote | undefined): void {
    const { transcript, voter } = this
    if (voter === undefined) throw new UserError('state', 'You are not on the roll of this poll.')
    if (transcript.closed || this.failure) throw new UserError('state', 'This poll is closed.')
    const problem =
      vote !== undefined && voteProblem(transcript.notice.question, vote, transcript.notice.roll[voter]![2])
    if (problem) throw new UserError('invalid', problem)
    this.vote = vote
  }

  receive(broadcast: PollBroadcast): void {
    if (broadcast.type === 'refused') this.refusal ??= broadcast.reason
    if (!this.transcript.add(broadcast) || broadcast.type !== 'statement' || broadcast.step !== 'partials')
      return
    const outcome = combineDecryptionShares(this.transcript, this.tally)
    if (outcome && 'reason' in outcome) [this.#voided, this.tally] = [outcome, undefined]
    else if (!this.#voided) this.tally = outcome
  }

  /** Call after a reconnection. Whoever has already received one of these messages ignores it. */
  resend(): void {
    if (this.failure) return
    for (const reply of this.#replies) this.#options.reply(reply)
    if (this.#ballot?.sent && !this.transcript.announced('set')) this.#options.send(this.#ballot.message)
    this.trustee?.fetchMissingBallots()
  }

  async advance(): Promise<void> {
    if (!this.failure) await Promise.all(this.#runners.map((runner) => runner.advance()))
  }

  /** Commits to the ballot when the poll closes, and reveals it once the trustees have signed the list. */
  async *#castBallot(voter: number): Steps {
    const { transcript } = this
    const { notice } = transcript
    const { scaling } = transcript.parameters
    yield () => transcript.isAgreed('key')
    await this.#options.jobs.prepareBallot(transcript.announced('key')!)

    yield () => transcript.closed
    const values = valuesOf(notice.question, scaling.slots, this.vote, notice.roll[voter]![2])
    const body = await this.#options.jobs.encryptBallot(transcript.announced('key')!, values, scaling)
    const digest = ballotDigest(transcript.id, voter, body)
    this.#ballot = { digest, message: { type: 'ballot', voter, body }, sent: false }
    this.#reply(transcript.signCommitment(this.#options.signer, voter, digest))

    yield () => transcript.isAgreed('list')
    if (!this.#isListed()) return void (this.refusal ??= 'late')
    this.#ballot.sent = true
    this.#options.send(this.#ballot.message)
  }

  #isListed(): boolean {
    const own = this.transcript.announced('list')?.commitments.find(([voter]) => voter === this.voter)
    return own !== undefined && this.#ballot !== undefined && equalBytes(own[1], this.#ballot.digest)
  }

  #reply(reply: PollReply): void {
    this.#replies.push(reply)
    this.#options.reply(reply)
    // A leader could withhold this trustee's own decryption shares, if they would expose another's as false.
    if (reply.type === 'statement' && reply.step === 'partials') this.receive(reply)
  }
}
