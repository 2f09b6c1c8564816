import { bytesToHex, equalBytes } from '@noble/curves/utils.js'
import { type OfType, type PollBroadcast, type ServerMessage, UserError } from '@sotto/protocol'
import type { LeaderContext } from '../../session/leader/leader-feature.ts'
import type { Feature } from '../../session/visit/feature.ts'
import { remoteJobs } from '../crypto-worker.ts'
import type { FeatureContext } from '../feature-context.ts'
import { openPollKey, PollChannel } from './poll-channel.ts'
import type { PollJobs } from './poll-jobs.ts'
import { PollsLeader } from './polls-leader.ts'
import { noticeProblem } from './poll-parameters.ts'
import { PollParticipant } from './poll-participant.ts'
import { describePoll, type PollView } from './poll-view.ts'
import type { Vote } from './tally.ts'

const POLLS_KEPT = 100

type PollInput = OfType<ServerMessage, 'poll-key' | 'poll-broadcast' | 'ballot' | 'ballot-refused'>

interface CurrentPoll {
  /** The key of its channel, in hex. */
  readonly key: string
  readonly session: Uint8Array
  readonly channel: PollChannel
  readonly late: boolean
  participant?: PollParticipant
}

/** The polls feature on a member's side: the poll that is running, and the results of earlier ones. */
export class PollsClient implements Feature {
  readonly routes = {
    'poll-key': 'member',
    'poll-broadcast': 'member',
    ballot: 'member',
    'ballot-refused': 'member',
    'member-poll-reply': 'leader-no-redraw',
    'ballot-box-total': 'leader',
    'ballot-box-refused': 'leader',
  } as const
  readonly #context: FeatureContext
  /** Kept so that a server cannot bring back an earlier poll by replaying its key. */
  readonly #keysSeen = new Set<string>()
  #past: PollView[] = []
  #current: CurrentPoll | undefined

  constructor(context: FeatureContext) {
    this.#context = context
  }

  get view(): PollView[] {
    const participant = this.#current?.participant
    return participant
      ? [...this.#past, describePoll(participant, this.#context.member.directory)]
      : this.#past
  }

  vote(vote: Vote | undefined): void {
    const participant = this.#current?.participant
    if (!participant) throw new UserError('state', 'No poll is open.')
    participant.choose(vote)
    this.#context.redraw()
  }

  createLeader(context: LeaderContext): PollsLeader {
    return new PollsLeader(context)
  }

  receive(message: PollInput): boolean {
    if (!this.#context.cryptoWorker) return false
    if (message.type === 'poll-key') return this.#receiveKey(message.body)
    const current = this.#current
    if (!current) return false
    if (message.type === 'poll-broadcast') return this.#receiveBroadcast(current, message.body)
    if (message.type === 'ballot') current.participant?.trustee?.receiveBallot(message.voter, message.body)
    else current.participant?.receive({ type: 'refused', reason: message.reason })
    this.#advance()
    // Ballots come by the hundred, and change nothing that is shown.
    if (message.type !== 'ballot') this.#context.redraw()
    return true
  }

  /** A snapshot says who leads, and which trustees are present. */
  afterSnapshot(): void {
    const current = this.#current
    const { lastSnapshot } = this.#context.member
    if (current?.participant && lastSnapshot && !equalBytes(lastSnapshot.session, current.session))
      current.participant.transcript.failure ??= { reason: 'leader-changed' }
    this.#advance()
  }

  #advance(): void {
    const participant = this.#current?.participant
    if (participant) this.#context.track(participant.advance())
  }

  /** A new key begins a poll. The current key comes again after a reconnection, and asks for a resend. */
  #receiveKey(body: Uint8Array): boolean {
    const { admission } = this.#context.member
    const delivery = admission && openPollKey(admission.pair, body)
    if (!delivery) return false
    const key = bytesToHex(delivery.key)
    if (key === this.#current?.key) this.#current.participant?.resend()
    if (this.#keysSeen.has(key)) return key === this.#current?.key
    const last = this.#current?.participant
    if (last) last.transcript.failure ??= { reason: 'cancelled' }
    this.#keysSeen.add(key)
    this.#past = this.view.slice(1 - POLLS_KEPT)
    const channel = new PollChannel(delivery.key, admission.leaderKey)
    this.#current = { key, session: admission.welcome.session, channel, late: delivery.late }
    return true
  }

  #receiveBroadcast(current: CurrentPoll, body: Uint8Array): boolean {
    const { identity, member: self, cryptoWorker, send, redraw } = this.#context
    const broadcast = current.channel.open(body)
    if (!broadcast) return false
    if (broadcast.type !== 'notice') current.participant?.receive(broadcast)
    else if (noticeProblem(broadcast.notice)) return false
    else
      current.participant ??= new PollParticipant(broadcast.notice, current.late, {
        signer: identity,
        jobs: remoteJobs<PollJobs>('polls', cryptoWorker!),
        isPresent: (member) => self.directory.has(member),
        send,
        reply: (reply) => send({ type: 'poll-reply', body: current.channel.sealReply(reply) }),
      })
    this.#advance()
    if (changesView(broadcast, current.participant)) redraw()
    return true
  }
}

/** Trustees' statements come by the dozen, and these change nothing that is shown. */
function changesView(broadcast: PollBroadcast, participant: PollParticipant | undefined): boolean {
  if (broadcast.type !== 'statement') return true
  if (broadcast.step === 'partials') return Boolean(participant?.tally ?? participant?.failure)
  return broadcast.step !== 'list' && broadcast.step !== 'set'
}
