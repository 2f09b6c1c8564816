import {
  type LeaderMessage,
  type Letter,
  type Notice,
  type OfType,
  POLL_LIMITS,
  POLLS_REVISION,
  Question,
  type ServerMessage,
} from '@sotto/protocol'
import { hexToBytes, randomBytes, type Signer } from '../crypto.ts'
import { Convener } from '../polls/convener.ts'
import { Letters } from '../polls/letters.ts'
import { majorityOf, noticeProblem } from '../polls/terms.ts'
import type { Attendee, Roster } from './roster.ts'

export const USUAL_TRUSTEES = 5
/** What a voter's commitment takes, and all of a trustee's statements. */
const REPLY_BYTES = { voter: 1024, trustee: 300_000 }

/** People are named by their numbers on the roster. */
export interface PollPlan {
  question: Question
  /** Unless given, everyone who can vote, bots aside. */
  voters?: readonly number[]
  /** Whoever is not in it has a weight of 1. */
  weights?: ReadonlyMap<number, number>
  /** Unless given, the first five voters. */
  trustees?: readonly number[]
  /** How many trustees open the result. Unless given, a majority. */
  threshold?: number
}

export type PollInput = OfType<ServerMessage, 'replied' | 'box-total' | 'box-refused'>

export interface PollOfficeOptions {
  roster: Roster
  signer: Signer
  now: () => number
  send: (message: LeaderMessage) => void
}

interface Poll {
  readonly key: Uint8Array
  readonly letters: Letters
  readonly convener: Convener
  /** All that has gone to everyone, for whoever comes in later. */
  readonly posted: Uint8Array[]
}

export const canVote = ({ welcomed, revision }: Attendee): boolean => welcomed && revision >= POLLS_REVISION

/** Begins the leader's polls, one at a time, and carries their letters. */
export class PollOffice {
  readonly #options: PollOfficeOptions
  #poll: Poll | undefined

  constructor(options: PollOfficeOptions) {
    this.#options = options
  }

  get convener(): Convener | undefined {
    return this.#poll?.convener
  }

  begin(plan: PollPlan): void {
    const { roster, signer, now, send } = this.#options
    if (this.convener?.over === false) throw new RangeError('Close or cancel the poll that is running first.')
    const notice = this.#noticeFor(plan)
    const key = randomBytes(32)
    const convener = new Convener(notice, {
      isPresent: (member) => roster.present.some(({ known }) => known.member === member),
      now,
      send,
      post: (letter, to) => this.#post(poll, letter, to),
    })
    const poll: Poll = (this.#poll = {
      key,
      letters: new Letters(key, signer.publicKey),
      convener,
      posted: [],
    })
    for (const attendee of roster.present) this.#handKey(poll, attendee, false)
    this.#post(poll, { type: 'notice', notice }, 'all')
  }

  /** For someone who has just been welcomed. Only those whom the poll names are told of one that is over. */
  brief(attendee: Attendee): void {
    const poll = this.#poll
    if (!poll || !canVote(attendee)) return
    const { roll, trustees } = poll.convener.dossier.notice
    if (poll.convener.over && ![...roll, ...trustees].some(([member]) => member === attendee.known.member))
      return
    this.#handKey(poll, attendee, true)
    for (const body of poll.posted) this.#options.send({ type: 'post', seats: [attendee.seat], body })
  }

  receive(message: PollInput): void {
    if (!this.#poll) return
    const { convener, letters } = this.#poll
    if (message.type === 'box-total') return convener.takeTotal(message)
    if (message.type === 'box-refused') return convener.abandon('no-memory')
    const reply = letters.openReply(message.body)
    if (reply?.type === 'statement') return convener.takeStatement(reply)
    const reason = reply ? convener.takeCommitment(reply) : 'malformed'
    if (!reason) return
    const body = letters.seal({ type: 'refused', reason }, this.#options.signer)
    this.#options.send({ type: 'post', seats: [message.seat], body })
  }

  #noticeFor({ question: asked, weights, ...plan }: PollPlan): Notice {
    const { roster } = this.#options
    const question = Question.safeParse(asked).data
    if (!question) {
      const { questionLength, options, optionLength, magnitude } = POLL_LIMITS
      throw new RangeError(
        `A poll needs a question of at most ${questionLength} characters. It can have up to ${options.most} options of ${optionLength} characters, or a range within ±${magnitude.toLocaleString('en')}.`,
      )
    }
    const withKey = (member: number): [number, Uint8Array] => {
      const attendee = roster.require(member)
      if (!canVote(attendee))
        throw new RangeError(`${attendee.name} has an earlier version of Sotto, and has to reload.`)
      return [member, hexToBytes(attendee.known.signingKey)]
    }
    const voters =
      plan.voters ?? roster.present.filter((one) => canVote(one) && !one.bot).map(({ known }) => known.member)
    const trustees = plan.trustees ?? voters.slice(0, USUAL_TRUSTEES)
    const notice: Notice = {
      nonce: randomBytes(16),
      question,
      roll: voters.map((member) => [...withKey(member), weights?.get(member) ?? 1]),
      trustees: trustees.map(withKey),
      threshold: plan.threshold ?? majorityOf(trustees.length),
    }
    const problem = noticeProblem(notice)
    if (problem) throw new RangeError(problem)
    return notice
  }

  #handKey({ key, convener }: Poll, attendee: Attendee, late: boolean): void {
    if (!canVote(attendee)) return
    const { seat, pair, known } = attendee
    const { roll, trustees } = convener.dossier.notice
    const isTrustee = trustees.some(([member]) => member === known.member)
    this.#options.send({
      type: 'poll-key',
      seat,
      body: pair.sealPollKey({ key, late }),
      replyBytes: REPLY_BYTES[isTrustee ? 'trustee' : 'voter'],
      ballots: isTrustee ? roll.length : 0,
    })
  }

  #post({ letters, convener, posted }: Poll, letter: Letter, to: 'all' | 'trustees'): void {
    const { roster, signer, send } = this.#options
    const body = letters.seal(letter, signer)
    if (to === 'all') posted.push(body)
    const isTrustee = ({ known }: Attendee): boolean =>
      convener.dossier.notice.trustees.some(([member]) => member === known.member)
    send({
      type: 'post',
      seats: to === 'all' ? undefined : roster.present.filter(isTrustee).map(({ seat }) => seat),
      body,
    })
  }
}
