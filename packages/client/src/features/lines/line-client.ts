import { randomBytes } from '@noble/curves/utils.js'
import { canServe, QUERY_PACE, PIR_SCHEMES } from '@sotto/he-wasm/lines'
import {
  type ClientMessage,
  DIAL_BYTES,
  dialIntervalMs,
  MAX_MAILBOXES,
  type OfType,
  roundMsOf,
  type ServerMessage,
  Signer,
  unpackSeats,
} from '@sotto/protocol'
import { deriveKey } from '../../crypto/kdf.ts'
import { signCard } from './contact.ts'
import { type Call, Dialler } from './dialler.ts'
import { DialCipher } from './dial-cipher.ts'
import type { Member } from '../../session/member/member.ts'
import { WorkLimiter } from './media/work-limiter.ts'
import type { LineCommand } from './media/line-commands.ts'
import type { CryptoWorker } from '../crypto-worker.ts'
import { PirQueries, type Round } from './pir-queries.ts'

/** After a stall, this many rounds' worth of work may be done at once, beyond the round that is due. */
const BURST_ROUNDS = 2

export type LineInput = OfType<ServerMessage, 'line-round' | 'line-dials' | 'line-query-request'>

export interface LineClientOptions {
  meeting: Uint8Array
  name: string
  /** The lasting key by which contacts know this person. Only the other end of a call sees it. */
  signer: Signer
  self: Member
  cryptoWorker: () => CryptoWorker
  now: () => number
  send: (message: ClientMessage) => void
  toLine(command: LineCommand): void
  track: (work: Promise<void>) => void
}

/** What one connection has of the server's rounds. */
interface Subscription {
  readonly queries: PirQueries
  current?: AimedRound
  next?: AimedRound
  /** Replies leave in the order that they were asked for. */
  replies: Promise<void>
}

/** A round that came `tooSoon` gets no hello and no query. */
type AimedRound = Round & { aimedAt?: number; tooSoon: boolean }

/**
 * One person's mailbox, dials and queries. It sends only when the server asks, no faster than an honest server would, and
 * the same in a call as out of one. A hello redraws nothing, since that could hold up a message: the next snapshot shows what it changed.
 */
export class LineClient {
  seat = 0
  /** The line's own mute, which nobody else is told of. */
  muted = false
  /** Once lines have been on. */
  own: { lastingKey: Uint8Array; dialler: Dialler; dials: DialCipher } | undefined
  /** Tells the view's listeners that it has changed. */
  redraw = (): void => {}
  readonly #options: LineClientOptions
  /** These outlast a connection, which the server can break at will. */
  readonly #paces = { rounds: new WorkLimiter(), keys: new WorkLimiter(), dials: new WorkLimiter() }
  /** The last call whose peer's lasting key has been in the view. Any other call sends silence. */
  #shown: Call | undefined
  #preparing: Promise<void> | undefined
  #subscription: Subscription | undefined
  #opening = Promise.resolve()
  #unopened = 0
  #tuned: { call: Call | undefined; muted: boolean } = { call: undefined, muted: false }

  constructor(options: LineClientOptions) {
    this.#options = options
  }

  /** The one in force, if this person has a mailbox in it. */
  get round(): Round | undefined {
    const round = this.#subscription?.current
    return round?.seats.includes(this.seat) ? round : undefined
  }

  /** Whether the answers that come now are from the peer's mailbox. */
  get hearsPeer(): boolean {
    const seat = this.own?.dialler.live?.heard.seat
    return seat !== undefined && this.#subscription?.current?.aimedAt === seat
  }

  /** Takes what each snapshot says. */
  follow(on: boolean): void {
    const { send, track, cryptoWorker } = this.#options
    if (on) track((this.#preparing ??= this.#prepare()))
    else this.own?.dialler.turnOff()
    this.showKey()
    this.tune()
    if (on === (this.#subscription !== undefined)) return
    if (on) this.#subscription = { queries: new PirQueries(cryptoWorker), replies: this.#preparing! }
    else this.disconnect()
    send({ type: 'line-subscribe', on })
  }

  /** A call outlasts it, and goes on from the new seat. */
  disconnect(): void {
    if (this.#subscription) this.#options.toLine({ type: 'stop' })
    this.#subscription = undefined
  }

  /** False means that it was out of place, and changed nothing. */
  receive(message: LineInput): boolean {
    const subscription = this.#subscription
    if (!subscription) return false
    if (message.type === 'line-dials') return this.#open(subscription, message.dials)
    if (message.type === 'line-round') return this.#beginRound(subscription, message)
    const { next, queries } = subscription
    if (next?.number !== message.round) return false
    if (message.part === 'query' ? next.tooSoon : !this.#maySendKeyPiece(next)) return false
    if (message.part === 'query' && !queries.has(next)) queries.make(next, this.#aim(subscription, next))
    this.#reply(subscription, queries.piece(next, message))
    return true
  }

  /** Puts a newly checked key of the peer's into the view, and only then lets this person's voice go to them. */
  showKey(): void {
    const call = this.own?.dialler.live
    if (!call?.handshake.peerKey || call === this.#shown) return
    this.redraw()
    this.#shown = call
    this.tune()
  }

  /** Call after any change to the call. */
  tune(): void {
    const live = this.own?.dialler.live
    const call = live?.handshake.key && live
    const muted = this.muted || (call !== undefined && call !== this.#shown)
    if (call !== this.#tuned.call && this.#tuned.call)
      this.#options.toLine({ type: 'call', keys: undefined, muted })
    if (call !== this.#tuned.call || muted !== this.#tuned.muted) {
      const keyOf = (caller: boolean): Uint8Array => deriveKey(call!.handshake.key!, 'line key', caller)
      const keys = call && { send: keyOf(call.outgoing), receive: keyOf(!call.outgoing) }
      this.#options.toLine({ type: 'call', keys, muted })
      this.#tuned = { call, muted }
    }
    const subscription = this.#subscription
    // With all mailboxes at hand there is no query to wait for.
    for (const round of [subscription?.current, subscription?.next])
      if (round && PIR_SCHEMES[round.method].pieceBytes === 0 && round.aimedAt !== this.#wantedSeat(round))
        this.#aim(subscription!, round)
  }

  async #prepare(): Promise<void> {
    const { meeting, signer: lasting, name, self, now } = this.#options
    const signer = new Signer(randomBytes(32))
    const dials = await DialCipher.create(meeting)
    const card = (self.card = signCard(signer, meeting, name, dials.publicKey))
    const contactOf = self.directory.contactOf.bind(self.directory)
    const track = (step: Promise<void>): void => this.#options.track(step.then(() => this.tune()))
    const connectsLate = (): void => void (this.muted = true)
    const dialler = new Dialler({ meeting, name, lasting, signer, card, contactOf, now, track, connectsLate })
    this.own = { lastingKey: lasting.publicKey, dials, dialler }
  }

  #beginRound(
    subscription: Subscription,
    { round: number, method, seats }: OfType<LineInput, 'line-round'>,
  ): boolean {
    const next = { number, method, seats: unpackSeats(seats), tooSoon: false }
    if (number <= (subscription.next?.number ?? 0) || !canServe(method, next.seats.length)) return false
    subscription.current = subscription.next
    subscription.next = next
    this.#options.toLine({ type: 'round', round: number, method, mailboxes: next.seats.length })
    const roundMs = roundMsOf(next.seats.length)
    next.tooSoon = !this.#paces.rounds.allows(this.#options.now(), roundMs, BURST_ROUNDS * roundMs)
    if (next.tooSoon) return true
    const dial = async (): Promise<ClientMessage> => {
      await this.#preparing
      const { dialler, dials } = this.own!
      const body = await dials.seal(dialler.nextDial(this.#options.self.member!, this.seat))
      return { type: 'line-dial', body }
    }
    this.#reply(subscription, dial())
    // With the host away there are no snapshots to show it. It waits until the hello has left.
    this.#options.track(subscription.replies.then(() => this.showKey()))
    return true
  }

  /** A piece that is left out is never asked for again, so all of them may come at once. */
  #maySendKeyPiece({ method }: Round): boolean {
    const { apartMs } = QUERY_PACE
    return this.#paces.keys.allows(this.#options.now(), apartMs, PIR_SCHEMES[method].keyPieces * apartMs)
  }

  /** An idle client reads its own mailbox. So does one whose peer has none in that round. */
  #wantedSeat({ seats }: Round): number {
    const peer = this.own?.dialler.live?.heard.seat
    return peer !== undefined && seats.includes(peer) ? peer : this.seat
  }

  #aim(subscription: Subscription, round: AimedRound): number {
    round.aimedAt = this.#wantedSeat(round)
    const mailbox = Math.max(0, round.seats.indexOf(round.aimedAt))
    this.#options.track(
      subscription.queries.keyFor(round.method).then(({ key }) => {
        if (subscription === this.#subscription)
          this.#options.toLine({ type: 'query', round: round.number, mailbox, key })
      }),
    )
    return mailbox
  }

  #reply(subscription: Subscription, making: Promise<ClientMessage | undefined>): void {
    subscription.replies = Promise.all([making, subscription.replies]).then(([message]) => {
      if (message && subscription === this.#subscription) this.#options.send(message)
      this.tune()
    })
    this.#options.track(subscription.replies)
  }

  /** A device that cannot keep up passes some over. They are all sent again. */
  #open({ next }: Subscription, sealed: Uint8Array): boolean {
    const count = sealed.length / DIAL_BYTES
    if (!this.own || this.#unopened + count > MAX_MAILBOXES) return false
    const mailboxes = next?.seats.length ?? 0
    const [everyMs, burstMs] = [count * dialIntervalMs(mailboxes), BURST_ROUNDS * roundMsOf(mailboxes)]
    if (!this.#paces.dials.allows(this.#options.now(), everyMs, burstMs)) return false
    const { dials, dialler } = this.own
    this.#unopened += count
    this.#opening = this.#opening.then(async () => {
      for (const hello of await dials.open(sealed)) if (this.#subscription) dialler.receive(hello)
      this.#unopened -= count
      this.tune()
    })
    this.#options.track(this.#opening)
    return true
  }
}
