import { canServe, RETRIEVALS } from '@sotto/he-wasm/lines'
import {
  type Card,
  type ClientMessage,
  HELLO_BYTES,
  MOST_MAILBOXES,
  type OfType,
  type ServerMessage,
  unpackSeats,
} from '@sotto/protocol'
import { deriveKey, type Signer } from '../session/crypto.ts'
import { signCard } from '../session/lines/contact.ts'
import { type Call, Dialler } from '../session/lines/dialler.ts'
import { Hellos } from '../session/lines/hellos.ts'
import type { Member } from '../session/member/member.ts'
import type { LineCommand } from '../voice/voice.ts'
import type { Workshop } from '../voice/workshop.ts'
import { Queries, type Round } from './queries.ts'

export type LineInput = OfType<ServerMessage, 'round' | 'dials' | 'ask-query'>

export interface ExtensionOptions {
  meeting: Uint8Array
  name: string
  /** The key by which contacts know this person. */
  signer: Signer
  self: Member
  workshop: () => Workshop
  now: () => number
  send: (message: ClientMessage) => void
  toLine(command: LineCommand): void
  track: (work: Promise<void>) => void
}

/** What one connection has of the server's rounds. */
interface Subscription {
  readonly queries: Queries
  current?: AimedRound
  next?: AimedRound
  /** Replies leave in the order that they were asked for. */
  replies: Promise<void>
}

type AimedRound = Round & { aimedAt?: number }

/**
 * One person's mailbox, hellos and queries. It sends only when the server asks, and the same in a call as out of one.
 * A hello redraws nothing, since that could hold up a message: the next snapshot shows what it changed.
 */
export class Extension {
  seat = 0
  /** The line's own mute, which nobody else is told of. */
  muted = false
  /** Once lines have been on. */
  own: { card: Card; dialler: Dialler; hellos: Hellos } | undefined
  readonly #options: ExtensionOptions
  #preparing: Promise<void> | undefined
  #subscription: Subscription | undefined
  #opening = Promise.resolve()
  #unopened = 0
  #tuned: { call: Call | undefined; muted: boolean } = { call: undefined, muted: false }

  constructor(options: ExtensionOptions) {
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
    const { send, track, workshop } = this.#options
    if (on) track((this.#preparing ??= this.#prepare()))
    else this.own?.dialler.turnOff()
    this.tune()
    if (on === (this.#subscription !== undefined)) return
    if (on) this.#subscription = { queries: new Queries(workshop), replies: this.#preparing! }
    else this.disconnect()
    send({ type: 'mailbox', on })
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
    if (message.type === 'dials') return this.#open(message.hellos)
    if (message.type === 'round') return this.#beginRound(subscription, message)
    const { next, queries } = subscription
    if (next?.number !== message.round) return false
    if (message.part === 'query' && !queries.has(next)) queries.make(next, this.#aim(subscription, next))
    this.#reply(subscription, queries.piece(next, message))
    return true
  }

  /** Call after any change to the call. */
  tune(): void {
    const [call, { muted }] = [this.own?.dialler.live, this]
    if (call !== this.#tuned.call && this.#tuned.call)
      this.#options.toLine({ type: 'call', keys: undefined, muted })
    if (call !== this.#tuned.call || muted !== this.#tuned.muted) {
      const keyOf = (caller: boolean): Uint8Array => deriveKey(call!.key, 'line key', caller)
      const keys = call && { send: keyOf(call.outgoing), receive: keyOf(!call.outgoing) }
      this.#options.toLine({ type: 'call', keys, muted })
      this.#tuned = { call, muted }
    }
    const subscription = this.#subscription
    // With all mailboxes at hand there is no query to wait for.
    for (const round of [subscription?.current, subscription?.next])
      if (round && RETRIEVALS[round.method].pieceBytes === 0 && round.aimedAt !== this.#wantedSeat(round))
        this.#aim(subscription!, round)
  }

  async #prepare(): Promise<void> {
    const { meeting, signer, name, self, now } = this.#options
    const hellos = await Hellos.create(meeting)
    const card = (self.card = signCard(signer, meeting, name, hellos.publicKey))
    const contactOf = self.directory.contactOf.bind(self.directory)
    this.own = { card, hellos, dialler: new Dialler({ meeting, signer, card, contactOf, now }) }
  }

  #beginRound(
    subscription: Subscription,
    { round: number, method, seats }: OfType<LineInput, 'round'>,
  ): boolean {
    const next = { number, method, seats: unpackSeats(seats) }
    if (number <= (subscription.next?.number ?? 0) || !canServe(method, next.seats.length)) return false
    subscription.current = subscription.next
    subscription.next = next
    this.#options.toLine({ type: 'round', round: number, method, mailboxes: next.seats.length })
    const dial = async (): Promise<ClientMessage> => {
      await this.#preparing
      const { dialler, hellos } = this.own!
      const body = await hellos.seal(dialler.nextHello(this.#options.self.member!, this.seat))
      return { type: 'dial', body }
    }
    this.#reply(subscription, dial())
    return true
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
          this.#options.toLine({ type: 'aim', round: round.number, mailbox, key })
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
  #open(sealed: Uint8Array): boolean {
    const count = sealed.length / HELLO_BYTES
    if (!this.own || this.#unopened + count > MOST_MAILBOXES) return false
    const { hellos, dialler } = this.own
    this.#unopened += count
    this.#opening = this.#opening.then(async () => {
      for (const hello of await hellos.open(sealed)) if (this.#subscription) dialler.hear(hello)
      this.#unopened -= count
      this.tune()
    })
    this.#options.track(this.#opening)
    return true
  }
}
