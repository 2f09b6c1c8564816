import { bytesToHex, equalBytes, randomBytes } from '@noble/curves/utils.js'
import { BOARD_LIMITS, type PollNotice, type Snapshot, type Status, t, UserError } from '@sotto/protocol'
import type { LeaderContext } from '../../session/leader/leader-feature.ts'
import type { Feature } from '../../session/visit/feature.ts'
import { remoteJobs } from '../crypto-worker.ts'
import type { FeatureContext } from '../feature-context.ts'
import { writeHand } from './audit.ts'
import type { BoardReply } from './board-client.ts'
import type { Vote } from './count/vote.ts'
import { isShowOfHands } from './notice.ts'
import type { PollJobs } from './poll-jobs.ts'
import { PollParticipant } from './poll-participant.ts'
import { packStates, type PollState, unpackStates } from './poll-state.ts'
import { describePoll, type PollView, stageOf } from './poll-view.ts'
import { type OwnPolls, PollsLeader } from './polls-leader.ts'
import { pollIdOf } from './statements.ts'

const POLLS_KEPT = 100
const STATUS_ID_BYTES = 8

/** The polls feature on a member's side: the polls whose boards it follows, and the results of earlier ones. */
export class PollsClient implements Feature, OwnPolls {
  readonly routes = {
    'board-page': 'member',
    'board-written': 'member',
    'board-fetched': 'member',
    'board-missing': 'member',
  } as const
  readonly #context: FeatureContext
  /** The newest comes last. */
  readonly #followed: PollParticipant[] = []
  /** So that no leader can bring back a poll whose trustee state has been erased. */
  readonly #seen = new Set<string>()
  #past: PollView[] = []
  #named: Snapshot['poll']
  #stored: string | undefined
  #stages = ''

  /** `stored` is the `stored` of the client before a reload. */
  constructor(context: FeatureContext, stored: string | undefined) {
    this.#context = context
    this.#stored = stored
    if (context.cryptoWorker) for (const state of unpackStates(stored)) this.#follow(state)
  }

  get latest(): PollParticipant | undefined {
    return this.#followed.at(-1)
  }

  /** It holds this person's votes while a poll is open, and a trustee's secrets until it is over. */
  get stored(): string | undefined {
    return this.#stored
  }

  get view(): PollView[] {
    const progress = this.#context.leader()?.feature(PollsLeader).progress
    const followed = this.#followed.flatMap(
      (poll) =>
        describePoll(poll, this.#context.member.directory, poll === this.latest ? progress : undefined) ?? [],
    )
    return [...this.#past, ...followed]
  }

  /** Statuses have a fixed size and pace, so the server learns nothing from these. */
  get statusFields(): Partial<Status> {
    const { state, roles, over } = this.latest ?? {}
    if (!roles?.voter || over || roles.transcript.set) return {}
    const { votes } = roles.voter
    const id = state!.id.subarray(0, STATUS_ID_BYTES)
    const hands = isShowOfHands(roles.transcript.notice)
      ? Uint8Array.from(votes as number[], writeHand)
      : undefined
    return { poll: { id, voted: votes.filter((vote) => vote !== undefined).length, hands } }
  }

  vote(vote: Vote | undefined, ballot: number | undefined): void {
    if (!this.latest?.roles) throw new UserError('state', t('No poll is open.'))
    this.latest.choose(vote, ballot)
    this.#save()
  }

  begin(notice: PollNotice): PollParticipant {
    if (!this.#context.cryptoWorker)
      throw new UserError('state', t('This platform cannot take part in polls.'))
    const poll = this.#follow({ id: pollIdOf(notice), key: randomBytes(32), votes: [], over: false })
    poll.begin(notice)
    this.#save()
    return poll
  }

  createLeader(context: LeaderContext): PollsLeader {
    return new PollsLeader(context, this)
  }

  receive(reply: BoardReply): boolean {
    const poll = this.#followed.find(({ channel }) => equalBytes(channel.board, reply.board))
    poll?.receive(reply)
    return poll !== undefined
  }

  readSnapshot({ poll }: Snapshot): void {
    this.#named = poll
  }

  afterSnapshot(): void {
    const named = this.#named
    if (named && this.#context.cryptoWorker && !this.#seen.has(bytesToHex(named.id))) {
      this.#follow({ id: new Uint8Array(named.id), key: new Uint8Array(named.key), votes: [], over: false })
      this.#save()
    }
    for (const poll of this.#followed.slice()) {
      const isNamed = named !== undefined && equalBytes(named.id, poll.state.id)
      if (isNamed) poll.hands = named.hands
      poll.afterSnapshot(isNamed)
    }
  }

  disconnect(): void {
    for (const { board } of this.#followed) board.disconnect()
  }

  #follow(state: PollState): PollParticipant {
    const { member, cryptoWorker } = this.#context
    for (const dropped of this.#followed.splice(0, this.#followed.length + 1 - BOARD_LIMITS.boards)) {
      dropped.giveUp('stalled')
      dropped.board.disconnect()
      this.#past = [...this.#past, describePoll(dropped, member.directory) ?? []].flat().slice(-POLLS_KEPT)
    }
    const poll = new PollParticipant(state, {
      ...this.#context,
      jobs: remoteJobs<PollJobs>('polls', cryptoWorker!),
      save: () => this.#save(),
      changed: () => this.#handleChange(),
    })
    this.#seen.add(bytesToHex(state.id))
    this.#followed.push(poll)
    return poll
  }

  /** Subscribers store the record as they are called, so it is stored by the time that this returns. */
  #save(): void {
    this.#stored = packStates(this.#followed.map(({ state }) => state))
    this.#context.redraw()
  }

  /** Posts come by the hundred, so only a new stage is drawn at once. The next snapshot shows the rest. */
  #handleChange(): void {
    this.#context.leader()?.feature(PollsLeader).advance()
    const stages = this.#followed.map(stageOf).join()
    if (stages === this.#stages) return
    this.#stages = stages
    this.#context.redraw()
  }
}
