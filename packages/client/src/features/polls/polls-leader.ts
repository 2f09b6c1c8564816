import { hexToBytes, randomBytes } from '@noble/curves/utils.js'
import {
  explainLimit,
  POLL_LIMITS,
  type PollBroadcast,
  type PollNotice,
  Question,
  type ServerMessage,
  UserError,
} from '@sotto/protocol'
import { PollCoordinator } from './poll-coordinator.ts'
import { PollChannel, sealPollKey } from './poll-channel.ts'
import { majorityOf, noticeProblem } from './poll-parameters.ts'
import type { LeaderContext, LeaderFeature } from '../../session/leader/leader-feature.ts'
import type { SeatedMember } from '../../session/leader/roster.ts'

export const USUAL_TRUSTEES = 5
/** How many bytes the server lets a seat send: a voter's commitment, or all of a trustee's statements. */
const REPLY_BYTES = { voter: 1024, trustee: 300_000 }

/** People are identified by their member numbers. */
export interface PollPlan {
  question: Question
  /** By default, everyone but the bots. */
  voters?: readonly number[]
  /** Anyone who is not listed has a weight of 1. */
  weights?: ReadonlyMap<number, number>
  /** By default, the first five voters. */
  trustees?: readonly number[]
  /** How many trustees it takes to decrypt the result. By default, a majority. */
  threshold?: number
}

interface SealedBroadcast {
  body: Uint8Array
  to: 'all' | 'trustees'
}

interface Poll {
  readonly key: Uint8Array
  readonly channel: PollChannel
  readonly coordinator: PollCoordinator
  /** Everything that has been broadcast, kept for whoever comes in later. */
  readonly history: SealedBroadcast[]
  /** Members whose welcome was being made when the poll began. They lost no shares, so are not late. */
  readonly unwelcomed: Set<SeatedMember>
}

/** The leader's side of polls: it starts one at a time, and delivers its key and its messages. */
export class PollsLeader implements LeaderFeature {
  readonly #context: LeaderContext
  #poll: Poll | undefined

  constructor(context: LeaderContext) {
    this.#context = context
  }

  start(plan: PollPlan): void {
    const { roster, signer, now, send } = this.#context
    if (this.#poll?.coordinator.over === false)
      throw new UserError('state', 'Close or cancel the poll that is running first.')
    const { messageBytes } = this.#context.limits()
    if (messageBytes)
      throw new UserError(
        'limit',
        `Polls need larger messages. ${explainLimit({ name: 'messageBytes', value: messageBytes })}`,
      )
    const notice = this.#noticeFor(plan)
    const key = randomBytes(32)
    const coordinator = new PollCoordinator(notice, {
      isPresent: (member) => roster.present.some(({ record }) => record.member === member),
      now,
      send,
      broadcast: (message, to) => this.#broadcast(poll, message, to),
    })
    const poll: Poll = (this.#poll = {
      key,
      channel: new PollChannel(key, signer.publicKey),
      coordinator,
      history: [],
      unwelcomed: new Set(roster.present.filter(({ welcomed }) => !welcomed)),
    })
    for (const seated of roster.present) this.#sendKey(poll, seated, false)
    this.#broadcast(poll, { type: 'notice', notice }, 'all')
  }

  close(): void {
    if (!this.#poll) throw new UserError('state', 'No poll is open.')
    this.#poll.coordinator.close()
  }

  cancel(): void {
    this.#poll?.coordinator.cancel()
  }

  checkTimeouts(): void {
    this.#poll?.coordinator.advance()
  }

  /** Brings a newcomer up to date. Only a poll's voters and trustees are told of one that is over. */
  handleWelcomed(seated: SeatedMember): void {
    const poll = this.#poll
    if (!poll) return
    const { roll, trustees } = poll.coordinator.transcript.notice
    if (poll.coordinator.over && ![...roll, ...trustees].some(([member]) => member === seated.record.member))
      return
    this.#sendKey(poll, seated, !poll.unwelcomed.delete(seated))
    const { transcript, over } = poll.coordinator
    const activeTrustee =
      isTrustee(poll, seated) && (!transcript.isAgreed('key') || (transcript.announced('set') && !over))
    for (const { body, to } of poll.history)
      if (to === 'all' || activeTrustee)
        this.#context.send({ type: 'poll-broadcast', seats: [seated.seat], body })
  }

  handleLeadGranted(): void {
    const poll = this.#poll
    if (!poll) return
    if (!poll.coordinator.over) poll.coordinator.resume()
    for (const seated of this.#context.roster.present) this.#sendKey(poll, seated, true)
    for (const message of poll.history) this.#send(poll, message)
  }

  receive(message: ServerMessage): void {
    if (!this.#poll) return
    const { coordinator, channel } = this.#poll
    if (message.type === 'ballot-box-total') return coordinator.receiveTotal(message)
    if (message.type === 'ballot-box-refused') return coordinator.abandon('no-memory')
    if (message.type !== 'member-poll-reply') return
    const reply = channel.openReply(message.body)
    if (reply?.type === 'statement') return coordinator.receiveStatement(reply)
    const reason = reply ? coordinator.receiveCommitment(reply) : 'malformed'
    if (!reason) return
    const body = channel.seal({ type: 'refused', reason }, this.#context.signer)
    this.#context.send({ type: 'poll-broadcast', seats: [message.seat], body })
  }

  #noticeFor({ question: asked, weights, ...plan }: PollPlan): PollNotice {
    const { roster } = this.#context
    const question = Question.safeParse(asked).data
    if (!question) {
      const { questionLength, options, optionLength, magnitude } = POLL_LIMITS
      throw new UserError(
        'limit',
        `A poll needs a question of at most ${questionLength} characters. It can have up to ${options.most} options of ${optionLength} characters, or a range within ±${magnitude.toLocaleString('en')}.`,
      )
    }
    const withKey = (member: number): [number, Uint8Array] => {
      return [member, hexToBytes(roster.requireSeated(member).record.signingKey)]
    }
    const voters = plan.voters ?? roster.present.filter((one) => !one.bot).map(({ record }) => record.member)
    const trustees = plan.trustees ?? voters.slice(0, USUAL_TRUSTEES)
    const notice: PollNotice = {
      nonce: randomBytes(16),
      question,
      roll: voters.map((member) => [...withKey(member), weights?.get(member) ?? 1]),
      trustees: trustees.map(withKey),
      threshold: plan.threshold ?? majorityOf(trustees.length),
    }
    const problem = noticeProblem(notice)
    if (problem) throw new UserError('invalid', problem)
    return notice
  }

  #sendKey(poll: Poll, seated: SeatedMember, late: boolean): void {
    if (!seated.welcomed) return
    const trustee = isTrustee(poll, seated)
    this.#context.send({
      type: 'poll-key',
      seat: seated.seat,
      body: sealPollKey(seated.pair, { key: poll.key, late }),
      replyBytes: REPLY_BYTES[trustee ? 'trustee' : 'voter'],
      ballots: trustee ? poll.coordinator.transcript.notice.roll.length : 0,
    })
  }

  #broadcast(poll: Poll, message: PollBroadcast, to: SealedBroadcast['to']): void {
    poll.history.push({ body: poll.channel.seal(message, this.#context.signer), to })
    this.#send(poll, poll.history.at(-1)!)
  }

  #send(poll: Poll, { body, to }: SealedBroadcast): void {
    const { roster, send } = this.#context
    const trustees = roster.present.filter((seated) => isTrustee(poll, seated))
    send({ type: 'poll-broadcast', seats: to === 'all' ? undefined : trustees.map(({ seat }) => seat), body })
  }
}

function isTrustee({ coordinator }: Poll, { record }: SeatedMember): boolean {
  return coordinator.transcript.notice.trustees.some(([member]) => member === record.member)
}
