import { bytesToHex, equalBytes, hexToBytes } from '@noble/curves/utils.js'
import {
  BOARD_LIMITS,
  explainLimit,
  type PollNotice,
  type Snapshot,
  type Status,
  t,
  UserError,
} from '@sotto/protocol'
import type { LeaderContext, LeaderFeature } from '../../session/leader/leader-feature.ts'
import type { SeatedMember } from '../../session/leader/roster.ts'
import { BOX_BYTES } from './boxes.ts'
import { ballotsByVoter, ballotsOf, isShowOfHands } from './notice.ts'
import { BALLOT_BYTES } from './poll-channel.ts'
import { PollCoordinator } from './poll-coordinator.ts'
import type { PollParticipant } from './poll-participant.ts'
import { noticeFor, type PollPlan } from './poll-plan.ts'

/** Snapshots name a poll for this long after its end, so that everyone present hears of it. Newcomers do not. */
const LINGER_MS = 3000
/** The bytes that a seat may write. A trustee's cover its reports and sums, and one key for each ballot. */
const ALLOWANCE = { leader: 8 * 2 ** 20, trustee: 512 * 1024, trusteePerBallot: 1536, spare: 2 }
/** Each new seat gets a new allowance. A member gets this many before the close, and as many after it, so that nobody can fill the board by reconnecting. */
const MOST_ALLOWANCES = 8

/** The member's side of the feature, through which the leader reads and writes the board. */
export interface OwnPolls {
  readonly latest: PollParticipant | undefined
  begin(notice: PollNotice): PollParticipant
}

/** What only the leader's screen shows of a poll. */
export interface PollProgress {
  /** The ballots that are not blank so far, by their voters' own word. */
  voted: number
  /** The names of the voters or trustees whom the poll is waiting for. */
  awaited: string[]
  /** While ballots are being collected: the time until the count goes on without the rest, unless the chair waits. */
  secondsLeft: number | undefined
}

/** The leader's side of polls. It starts one at a time, and carries on with one that another leader began. */
export class PollsLeader implements LeaderFeature {
  readonly #context: LeaderContext
  readonly #polls: OwnPolls
  readonly #statuses = new WeakMap<SeatedMember, NonNullable<Status['poll']>>()
  #coordinator: PollCoordinator | undefined
  #allowances = { for: '', seats: new WeakSet<SeatedMember>(), counts: new Map<number, number>() }
  #lastRunning: { poll: PollParticipant; at: number } | undefined

  constructor(context: LeaderContext, polls: OwnPolls) {
    this.#context = context
    this.#polls = polls
  }

  /** The poll that is running. Throws a UserError if there is none. */
  get running(): PollCoordinator {
    const coordinator = this.#current
    if (!coordinator || coordinator.poll.over) throw new UserError('state', t('No poll is open.'))
    return coordinator
  }

  /** Voters check the tellers' names against the roster. */
  get holdsNames(): boolean {
    return this.#polls.latest?.over === false
  }

  get progress(): PollProgress | undefined {
    const coordinator = this.#coordinator
    if (!coordinator || coordinator.poll !== this.#polls.latest || coordinator.poll.over) return undefined
    const { roll, trustees } = coordinator.poll.roles!.transcript.notice
    const names = new Map([...roll, ...trustees].map(({ member, name }) => [member, name]))
    const voted = this.#votersStatuses(coordinator.poll).map(([ballots, { voted: own }]) =>
      Math.min(own, ballots.length),
    )
    return {
      voted: voted.reduce((sum, count) => sum + count, 0),
      awaited: coordinator.awaited.map((member) => names.get(member)!),
      secondsLeft: coordinator.secondsLeft,
    }
  }

  get snapshotFields(): Pick<Snapshot, 'poll'> {
    const poll = this.#polls.latest
    const now = this.#context.now()
    if (poll?.roles && !poll.over && !poll.state.over) this.#lastRunning = { poll, at: now }
    if (!poll || this.#lastRunning?.poll !== poll || now - this.#lastRunning.at > LINGER_MS) return {}
    const { notice } = poll.roles!.transcript
    const hands = isShowOfHands(notice) ? new Uint8Array(notice.roll.length) : undefined
    for (const [ballots, status] of hands ? this.#votersStatuses(poll) : [])
      for (const [i, index] of ballots.entries()) hands![index] = status.hands?.[i] ?? 0
    return { poll: { id: poll.state.id, key: poll.state.key, hands } }
  }

  start(plan: PollPlan): void {
    if (this.#current?.poll.over === false)
      throw new UserError('state', t('Close or cancel the poll that is running first.'))
    const { messageBytes } = this.#context.limits()
    if (messageBytes)
      throw new UserError(
        'limit',
        t('Polls need larger messages. {limit}', {
          limit: explainLimit({ name: 'messageBytes', value: messageBytes }),
        }),
      )
    const poll = this.#polls.begin(noticeFor(plan, this.#context))
    this.#lastRunning = { poll, at: this.#context.now() }
    this.#allowWrites()
    this.running.announceNotice()
  }

  cancel(): void {
    if (this.#current?.poll.over === false) this.running.cancel()
  }

  /** Call whenever the poll may have changed. */
  advance(): void {
    this.#current?.advance()
  }

  checkTimeouts(): void {
    this.#allowWrites()
    this.advance()
  }

  handleWelcomed(): void {
    this.#allowWrites()
  }

  handleLeadGranted(): void {
    this.#allowances.for = ''
    this.#coordinator?.restartTimeouts()
    this.#allowWrites()
  }

  handleStatus(seated: SeatedMember, { poll }: Status): void {
    if (poll) this.#statuses.set(seated, poll)
  }

  /** A new leader reads the whole board before it announces anything. */
  get #current(): PollCoordinator | undefined {
    const poll = this.#polls.latest
    if (poll && this.#coordinator?.poll === poll) return this.#coordinator
    if (!poll?.roles || (!poll.board.caughtUp && this.#lastRunning?.poll !== poll)) return undefined
    return (this.#coordinator = new PollCoordinator(poll, poll.roles, this.#context))
  }

  /** Each voter who is present and has sent a status about this poll, with their indexes on the roll. */
  #votersStatuses({ state, roles }: PollParticipant): [number[], NonNullable<Status['poll']>][] {
    const ballots = ballotsByVoter(roles!.transcript.notice)
    return this.#context.roster.present.flatMap((seated) => {
      const [own, status] = [ballots.get(seated.record.member), this.#statuses.get(seated)]
      return own && status && equalBytes(status.id, state.id.subarray(0, status.id.length))
        ? [[own, status]]
        : []
    })
  }

  /** Also opens the board on each member's node. Until the notice has been read, that is all it does. */
  #allowWrites(): void {
    const poll = this.#polls.latest
    if (!poll) return
    const notice = poll.roles?.transcript.notice
    const { roster } = this.#context
    const stage = [
      bytesToHex(poll.state.id),
      Boolean(notice),
      Boolean(poll.roles?.transcript.announced('close')),
    ].join()
    if (this.#allowances.for !== stage)
      this.#allowances = { for: stage, seats: new WeakSet(), counts: new Map() }
    // Whoever was given a number of the notice's anew would object that it has another key.
    if (notice && !poll.over)
      roster.reserveNumbers([...notice.roll, ...notice.trustees].map(({ member }) => member))
    const { seats, counts } = this.#allowances
    for (const seated of roster.present) {
      if (!seated.welcomed || seats.has(seated)) continue
      const { member, signingKey } = seated.record
      seats.add(seated)
      counts.set(member, (counts.get(member) ?? 0) + 1)
      const own =
        notice && counts.get(member)! <= MOST_ALLOWANCES ? allowanceOf(notice, hexToBytes(signingKey)) : 0
      const bytes = own + (seated.leads ? ALLOWANCE.leader : 0)
      this.#context.send({ type: 'board-allow', seat: seated.seat, board: poll.channel.board, bytes })
    }
  }
}

function allowanceOf(notice: PollNotice, key: Uint8Array): number {
  const { question, roll, trustees } = notice
  const body = question.kind === 'vector' ? BOARD_LIMITS.postBytes : BALLOT_BYTES
  const ballots = ballotsOf(notice, key).length
  const isTrustee = trustees.some((trustee) => equalBytes(trustee.key, key))
  const asTrustee = isTrustee ? ALLOWANCE.trustee + ALLOWANCE.trusteePerBallot * roll.length : 0
  return asTrustee + ALLOWANCE.spare * ballots * (body + trustees.length * BOX_BYTES)
}
