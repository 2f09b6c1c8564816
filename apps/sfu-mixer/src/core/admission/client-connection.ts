import { randomBytes } from '@noble/curves/utils.js'
import {
  BURST_SECONDS,
  ClientMessage,
  type CloseReason,
  decodeMessage,
  encodeMessage,
  type EntryMessage,
  FecDecoder,
  isLeaderMessage,
  isFragment,
  isShard,
  type LimitName,
  type OfType,
  fragmentCount,
  type ServerLimits,
  type ServerMessage,
  TokenBucket,
} from '@sotto/protocol'
import type { ClientTransport } from '../common/client-transport.ts'
import type { Meeting } from '../meeting/meeting.ts'
import type { ProbeResponder } from './probe-responder.ts'
import type { Seat } from '../meeting/seat-table.ts'
import type { MessageDrop, ServerStats } from '../common/server-stats.ts'

/** A leader's smallest message counts as this much, since it still has to be parsed and answered. */
const LEAST_ORDER_BYTES = 4096
/** A leader gets no long burst, since the mixer would spend it all at once on loading masks. */
const LEADER_BURST_SECONDS = 0.02
/** Setting up a connection counts as so many messages, and a shard as this share of a frame. */
const COST = { media: 5, shard: 0.2 }

/** Epochs are not opened in bulk. Holding them to the common rate keeps their numbers from running out. */
const comesInBulk = (message: ClientMessage): boolean =>
  isLeaderMessage(message) && message.type !== 'epoch-open'

/** What an adapter tells the core about one client. */
export interface ClientEvents {
  receive(message: Uint8Array, now: number): void
  /** The core keeps the bytes. */
  receiveFrame(frame: Uint8Array, now: number): void
  /** The data channel is gone, through no fault of the client's. */
  loseMedia(): void
  /** The client has gone, or with a reason, is to be sent away. */
  close(reason?: CloseReason): void
}

/** A leader's signature for why a client is sent away. */
export type CloseProof = Pick<OfType<ServerMessage, 'closed'>, 'signed' | 'notice'>

export interface ClientConnectionOptions {
  limits: ServerLimits
  stats: ServerStats
  enter(caller: ClientConnection, message: EntryMessage, now: number): MessageDrop | void
  onClose(caller: ClientConnection): void
}

/** One client, as the core sees it. All that it sends passes its limits here before anything else reads it. */
export class ClientConnection implements ClientEvents {
  readonly transport: ClientTransport
  readonly challenge = randomBytes(16)
  place: { meeting: Meeting; seat: Seat } | undefined
  probe: ProbeResponder | undefined
  /** The id of the ticket by which it has passed the queue. */
  ticket: string | undefined
  readonly #options: ClientConnectionOptions
  readonly #decoder = new FecDecoder()
  readonly #messages: TokenBucket
  readonly #frames: TokenBucket
  readonly #orders: TokenBucket
  #closed = false

  constructor(client: ClientTransport, options: ClientConnectionOptions) {
    const { messagesPerSecond, framesPerSecond, leaderBytesPerSecond } = options.limits
    this.transport = client
    this.#options = options
    this.#messages = new TokenBucket(messagesPerSecond, BURST_SECONDS)
    this.#frames = new TokenBucket(framesPerSecond, BURST_SECONDS)
    this.#orders = new TokenBucket(leaderBytesPerSecond, LEADER_BURST_SECONDS)
  }

  send(message: ServerMessage): void {
    this.transport.send(encodeMessage(message))
  }

  receive(bytes: Uint8Array, now: number): void {
    if (this.#closed) return
    if (bytes.length > this.#options.limits.messageBytes) return this.refuse('messageBytes')
    const message = decodeMessage(ClientMessage, bytes)
    const isOrder = typeof message !== 'string' && comesInBulk(message) && this.place?.seat.hasLed
    const cost = typeof message !== 'string' && message.type === 'media-offer' ? COST.media : 1
    if (!isOrder && !this.#messages.take(now, cost)) return this.refuse('messagesPerSecond')
    const debtMs = this.#orders.borrow(Math.max(LEAST_ORDER_BYTES, bytes.length), now)
    if (debtMs > 0) this.transport.pause(debtMs)

    const dropped = typeof message === 'string' ? message : this.#handle(message, now)
    if (dropped) this.#options.stats.dropMessage(dropped)
    if (dropped === 'version' && !this.place) this.close('version')
  }

  receiveFrame(bytes: Uint8Array, now: number): void {
    if (this.#closed) return
    const expected = (this.place?.meeting ?? this.probe)?.frameBytes.up
    const cost = isShard(bytes) ? COST.shard : isFragment(bytes) ? 1 / fragmentCount(expected ?? 0) : 1
    if (!this.#frames.take(now, cost)) return this.refuse('framesPerSecond')
    // Restoring a frame from parity is slow, so it is done only for the one size that can be of use.
    const frame = expected === undefined ? undefined : this.#decoder.receive(bytes, expected)
    if (!frame) return
    this.place?.meeting.receiveFrame(this.place.seat, frame, now, this.#decoder.takeDamage())
    const answer = this.probe?.answer(frame)
    if (answer) this.transport.sendFrame(answer)
  }

  loseMedia(): void {
    this.place?.meeting.loseMedia(this.place.seat)
  }

  /** Sends the client away for passing a limit. */
  refuse(name: LimitName, reason: CloseReason = 'limit'): void {
    if (this.#closed) return
    this.#options.stats.passLimit(name)
    this.send({ type: 'closed', reason, limit: { name, value: this.#options.limits[name] } })
    this.close()
  }

  refuseForLoad(): void {
    if (this.#closed) return
    this.#options.stats.refusedForLoad++
    this.send({ type: 'closed', reason: 'full', busy: true })
    this.close()
  }

  close(reason?: CloseReason, proof?: CloseProof): void {
    if (this.#closed) return
    this.#closed = true
    if (reason) this.send({ type: 'closed', reason, ...proof })
    this.place?.meeting.leave(this.place.seat, proof !== undefined)
    this.place = undefined
    this.#options.onClose(this)
    this.transport.close()
  }

  #handle(message: ClientMessage, now: number): MessageDrop | void {
    if (this.probe)
      return message.type === 'media-offer'
        ? this.transport.openMedia(message.lane, message.fingerprint, this.probe.frameBytes)
        : 'forbidden'
    if (
      message.type === 'presence-request' ||
      message.type === 'probe' ||
      message.type === 'join' ||
      message.type === 'lead'
    )
      return this.#options.enter(this, message, now)
    return this.place ? this.place.meeting.receive(this.place.seat, message) : 'forbidden'
  }
}
