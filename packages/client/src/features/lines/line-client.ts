import { randomBytes } from '@noble/curves/utils.js'
import { canServe, QUERY_PACE, PIR_SCHEMES } from '@sotto/he-wasm/lines'
import {
  type ClientMessage,
  DIAL_BYTES,
  dialIntervalMs,
  type KeyBundle,
  MAX_MAILBOXES,
  type OfType,
  roundMsOf,
  type ServerMessage,
  Signer,
  type Snapshot,
  type Status,
  unpackSeats,
} from '@sotto/protocol'
import { deriveKey } from '../../crypto/kdf.ts'
import type { LeaderContext } from '../../session/leader/leader-feature.ts'
import type { Feature } from '../../session/visit/feature.ts'
import { remoteJobs } from '../crypto-worker.ts'
import type { FeatureContext } from '../feature-context.ts'
import { signKeyBundle } from './contact.ts'
import { ContactDirectory } from './contact-directory.ts'
import { DialCipher } from './dial-cipher.ts'
import { type Call, Dialler } from './dialler.ts'
import type { LineJobs } from './line-jobs.ts'
import { LineLeader } from './line-leader.ts'
import { describeCall, describeCaller, type LinesView } from './lines-view.ts'
import { LINE_FORMAT, type LineCommand } from './media/line-commands.ts'
import { WorkLimiter } from './media/work-limiter.ts'
import { PirQueries, type Round } from './pir-queries.ts'

/** After a stall, this many rounds' worth of work may be done at once, beyond the round that is due. */
const BURST_ROUNDS = 2

type LineInput = OfType<ServerMessage, 'line-round' | 'line-dials' | 'line-query-request'>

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
export class LineClient implements Feature {
  readonly routes: Feature['routes'] = {
    'line-round': 'member',
    'line-dials': 'member',
    'line-query-request': 'member',
    'line-refused': 'leader',
  }
  readonly contacts: ContactDirectory
  /** The line's own mute, which nobody else is told of. */
  muted = false
  readonly #context: FeatureContext
  readonly #toLine: (command: LineCommand) => void
  /** Made when lines are first turned on. */
  #own: { keyBundle: KeyBundle; dialler: Dialler; dials: DialCipher } | undefined
  /** These outlast a connection, which the server can break at will. */
  readonly #paces = { rounds: new WorkLimiter(), keys: new WorkLimiter(), dials: new WorkLimiter() }
  /** The last call whose peer's lasting key has been in the view. Any other call sends silence. */
  #shown: Call | undefined
  #preparing: Promise<void> | undefined
  #subscription: Subscription | undefined
  #opening = Promise.resolve()
  #unopened = 0
  #tuned: { call: Call | undefined; muted: boolean } = { call: undefined, muted: false }

  constructor(context: FeatureContext) {
    this.#context = context
    this.#toLine = context.audio.attachSideStream(LINE_FORMAT)
    this.contacts = new ContactDirectory(context.member.directory)
  }

  get me(): number | undefined {
    return this.#context.member.member
  }

  get dialler(): Dialler | undefined {
    return this.#own?.dialler
  }

  get view(): LinesView {
    const { dialler, contacts, muted } = this
    const round = this.#subscription?.current
    const reachable = round?.seats.includes(this.#context.seat()) && contacts.contactOf(this.me ?? 0)
    const peerSeat = dialler?.live?.heard.seat
    const hearsPeer = peerSeat !== undefined && round?.aimedAt === peerSeat
    return {
      on: contacts.linesOn,
      service: round && reachable ? { method: round.method, mailboxes: round.seats.length } : undefined,
      incoming: dialler?.ringing.map(describeCaller) ?? [],
      call:
        dialler && describeCall(dialler, { ownKey: this.#context.contactKey.publicKey, hearsPeer, muted }),
    }
  }

  get takesMicrophone(): boolean {
    return this.dialler?.call !== undefined
  }

  get statusFields(): Partial<Status> {
    return { keyBundle: this.contacts.linesOn ? this.#own?.keyBundle : undefined }
  }

  createLeader(context: LeaderContext): LineLeader {
    return new LineLeader(context)
  }

  mute(): void {
    this.muted = true
    this.tune()
  }

  /** Applies a change to the call: first to the meeting's microphone, then to the line, and then to the view. */
  update(): void {
    this.#context.applyMicrophone()
    this.tune()
    this.#context.redraw()
  }

  readSnapshot(snapshot: Snapshot): void {
    this.contacts.update(snapshot)
  }

  afterSnapshot(): void {
    const { audio, cryptoWorker, send, track } = this.#context
    if (!cryptoWorker || !audio.carriesSideStream) return
    const on = this.contacts.linesOn
    if (on) track((this.#preparing ??= this.#prepare()))
    else this.dialler?.turnOff()
    this.showPeerKey()
    this.tune()
    if (on === (this.#subscription !== undefined)) return
    if (on)
      this.#subscription = {
        queries: new PirQueries(remoteJobs<LineJobs>('lines', cryptoWorker)),
        replies: this.#preparing!,
      }
    else this.disconnect()
    send({ type: 'line-subscribe', on })
  }

  /** A call outlasts it, and goes on from the new seat. */
  disconnect(): void {
    if (this.#subscription) this.#toLine({ type: 'stop' })
    this.#subscription = undefined
  }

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
  showPeerKey(): void {
    const call = this.dialler?.live
    if (!call?.handshake.peerKey || call === this.#shown) return
    this.update()
    this.#shown = call
    this.tune()
  }

  /** Call after any change to the call. */
  tune(): void {
    const live = this.dialler?.live
    const call = live?.handshake.key && live
    const muted = this.muted || (call !== undefined && call !== this.#shown)
    if (call !== this.#tuned.call && this.#tuned.call)
      this.#toLine({ type: 'call', keys: undefined, muted })
    if (call !== this.#tuned.call || muted !== this.#tuned.muted) {
      const keyOf = (caller: boolean): Uint8Array => deriveKey(call!.handshake.key!, 'line key', caller)
      const keys = call && { send: keyOf(call.outgoing), receive: keyOf(!call.outgoing) }
      this.#toLine({ type: 'call', keys, muted })
      this.#tuned = { call, muted }
    }
    const subscription = this.#subscription
    // With all mailboxes at hand there is no query to wait for.
    for (const round of [subscription?.current, subscription?.next])
      if (round && PIR_SCHEMES[round.method].pieceBytes === 0 && round.aimedAt !== this.#wantedSeat(round))
        this.#aim(subscription!, round)
  }

  async #prepare(): Promise<void> {
    const { meeting, contactKey: lasting, name, now } = this.#context
    const signer = new Signer(randomBytes(32))
    const dials = await DialCipher.create(meeting)
    const keyBundle = signKeyBundle(signer, meeting, name, dials.publicKey)
    const contactOf = this.contacts.contactOf.bind(this.contacts)
    const track = (step: Promise<void>): void => this.#context.track(step.then(() => this.tune()))
    const connectsLate = (): void => void (this.muted = true)
    const dialler = new Dialler({
      meeting,
      name,
      lasting,
      signer,
      keyBundle,
      contactOf,
      now,
      track,
      connectsLate,
    })
    this.#own = { keyBundle, dials, dialler }
  }

  #beginRound(
    subscription: Subscription,
    { round: number, method, seats }: OfType<LineInput, 'line-round'>,
  ): boolean {
    const next = { number, method, seats: unpackSeats(seats), tooSoon: false }
    if (number <= (subscription.next?.number ?? 0) || !canServe(method, next.seats.length)) return false
    subscription.current = subscription.next
    subscription.next = next
    this.#toLine({ type: 'round', round: number, method, mailboxes: next.seats.length })
    const roundMs = roundMsOf(next.seats.length)
    next.tooSoon = !this.#paces.rounds.allows(this.#context.now(), roundMs, BURST_ROUNDS * roundMs)
    if (next.tooSoon) return true
    const dial = async (): Promise<ClientMessage> => {
      await this.#preparing
      const { dialler, dials } = this.#own!
      const body = await dials.seal(dialler.nextDial(this.me!, this.#context.seat()))
      return { type: 'line-dial', body }
    }
    this.#reply(subscription, dial())
    // With the host away there are no snapshots to show it. It waits until the hello has left.
    this.#context.track(subscription.replies.then(() => this.showPeerKey()))
    return true
  }

  /** A piece that is left out is never asked for again, so all of them may come at once. */
  #maySendKeyPiece({ method }: Round): boolean {
    const { apartMs } = QUERY_PACE
    return this.#paces.keys.allows(this.#context.now(), apartMs, PIR_SCHEMES[method].keyPieces * apartMs)
  }

  /** An idle client reads its own mailbox. So does one whose peer has none in that round. */
  #wantedSeat({ seats }: Round): number {
    const peer = this.dialler?.live?.heard.seat
    return peer !== undefined && seats.includes(peer) ? peer : this.#context.seat()
  }

  #aim(subscription: Subscription, round: AimedRound): number {
    round.aimedAt = this.#wantedSeat(round)
    const mailbox = Math.max(0, round.seats.indexOf(round.aimedAt))
    this.#context.track(
      subscription.queries.keyFor(round.method).then(({ key }) => {
        if (subscription === this.#subscription)
          this.#toLine({ type: 'query', round: round.number, mailbox, key })
      }),
    )
    return mailbox
  }

  #reply(subscription: Subscription, making: Promise<ClientMessage | undefined>): void {
    subscription.replies = Promise.all([making, subscription.replies]).then(([message]) => {
      if (message && subscription === this.#subscription) this.#context.send(message)
      this.tune()
    })
    this.#context.track(subscription.replies)
  }

  /** A device that cannot keep up passes some over. They are all sent again. */
  #open({ next }: Subscription, sealed: Uint8Array): boolean {
    const count = sealed.length / DIAL_BYTES
    if (!this.#own || this.#unopened + count > MAX_MAILBOXES) return false
    const mailboxes = next?.seats.length ?? 0
    const [everyMs, burstMs] = [count * dialIntervalMs(mailboxes), BURST_ROUNDS * roundMsOf(mailboxes)]
    if (!this.#paces.dials.allows(this.#context.now(), everyMs, burstMs)) return false
    const { dials, dialler } = this.#own
    this.#unopened += count
    this.#opening = this.#opening.then(async () => {
      for (const hello of await dials.open(sealed)) if (this.#subscription) dialler.receive(hello)
      this.#unopened -= count
      this.tune()
    })
    this.#context.track(this.#opening)
    return true
  }
}
