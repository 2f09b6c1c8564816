import { bytesToHex, equalBytes } from '@noble/curves/utils.js'
import {
  type ClientMessage,
  type OfType,
  type PollBroadcast,
  type ServerMessage,
  type Signer,
  UserError,
} from '@sotto/protocol'
import type { Member } from '../../session/member/member.ts'
import { PollParticipant } from './poll-participant.ts'
import { PollChannel } from './poll-channel.ts'
import type { Vote } from './tally.ts'
import { noticeProblem } from './poll-parameters.ts'
import type { CryptoWorker } from '../crypto-worker.ts'
import { describePoll, type PollView } from './poll-view.ts'

/** A client keeps the results of so many. */
const POLLS_KEPT = 100

export type PollInput = OfType<ServerMessage, 'poll-key' | 'poll-broadcast' | 'ballot' | 'ballot-refused'>

export interface PollClientOptions {
  signer: Signer
  self: Member
  cryptoWorker: () => CryptoWorker
  send: (message: ClientMessage) => void
  track(work: Promise<void>): void
  changed(): void
}

interface Current {
  readonly key: string
  readonly session: Uint8Array
  readonly channel: PollChannel
  readonly late: boolean
  participant?: PollParticipant
}

/** One member's polls: the one that is running, and what became of the earlier ones. */
export class PollClient {
  readonly #options: PollClientOptions
  /** So that a server cannot bring an earlier poll back. */
  readonly #keysSeen = new Set<string>()
  #past: PollView[] = []
  #current: Current | undefined

  constructor(options: PollClientOptions) {
    this.#options = options
  }

  /** The newest comes last. */
  get view(): PollView[] {
    const participant = this.#current?.participant
    return participant ? [...this.#past, describePoll(participant, this.#options.self.directory)] : this.#past
  }

  vote(vote: Vote | undefined): void {
    const participant = this.#current?.participant
    if (!participant) throw new UserError('state', 'No poll is open.')
    participant.choose(vote)
  }

  /** False means that it was forged, stale or out of place, and changed nothing. */
  receive(message: PollInput): boolean {
    if (message.type === 'poll-key') return this.#takeKey(message.body)
    const current = this.#current
    if (!current) return false
    const letter = message.type === 'poll-broadcast' ? current.channel.open(message.body) : undefined
    if (message.type === 'poll-broadcast' && !(letter && this.#takeLetter(current, letter))) return false
    if (message.type === 'ballot') current.participant?.trustee?.receiveBallot(message.voter, message.body)
    if (message.type === 'ballot-refused')
      current.participant?.receive({ type: 'refused', reason: message.reason })
    this.#advance()
    // Ballots come by the hundred, and trustees' statements by the dozen. Few of them change what is shown.
    const step = letter?.type === 'statement' && letter.step
    const undecided = !current.participant?.tally && !current.participant?.failure
    const unseen = step === 'list' || step === 'set' || (step === 'partials' && undecided)
    if (message.type !== 'ballot' && !unseen) this.#options.changed()
    return true
  }

  /** Call after each snapshot, which says who leads and which trustees are there. */
  follow(): void {
    const [current, { lastSnapshot: seen }] = [this.#current, this.#options.self]
    if (current?.participant && seen && !equalBytes(seen.session, current.session))
      current.participant.transcript.failure ??= { reason: 'leader-changed' }
    this.#advance()
  }

  #advance(): void {
    const participant = this.#current?.participant
    if (participant) this.#options.track(participant.advance())
  }

  #takeKey(body: Uint8Array): boolean {
    const { admission } = this.#options.self
    const given = admission?.pair.openPollKey(body)
    if (!admission || !given) return false
    const key = bytesToHex(given.key)
    if (key === this.#current?.key) this.#current.participant?.resend()
    if (this.#keysSeen.has(key)) return key === this.#current?.key
    const last = this.#current?.participant
    if (last) last.transcript.failure ??= { reason: 'cancelled' }
    this.#keysSeen.add(key)
    this.#past = this.view.slice(1 - POLLS_KEPT)
    const channel = new PollChannel(given.key, admission.leaderKey)
    this.#current = { key, session: admission.welcome.session, channel, late: given.late }
    return true
  }

  #takeLetter(current: Current, letter: PollBroadcast): boolean {
    if (letter.type !== 'notice') {
      current.participant?.receive(letter)
      return true
    }
    if (noticeProblem(letter.notice)) return false
    const { signer, self, cryptoWorker, send } = this.#options
    current.participant ??= new PollParticipant(letter.notice, current.late, {
      signer,
      cryptoWorker,
      isPresent: (member) => self.directory.has(member),
      send,
      reply: (reply) => send({ type: 'poll-reply', body: current.channel.sealReply(reply) }),
    })
    return true
  }
}
