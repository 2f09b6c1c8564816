import { randomBytes } from '@noble/curves/utils.js'
import {
  BURST_SECONDS,
  ClientMessage,
  type CloseReason,
  decodeMessage,
  encodeMessage,
  type EntryMessage,
  FecDecoder,
  fragmentCount,
  isEntryMessage,
  isFragment,
  isLeaderMessage,
  isShard,
  type LimitName,
  type ServerLimits,
  type ServerMessage,
  TokenBucket,
} from '@sotto/protocol'
import { type ClientTransport, isMediaRequest, openMedia } from '../common/client-transport.ts'
import type { MessageDrop, ServerStats } from '../common/server-stats.ts'
import type { JoiningConnection, Meeting } from '../meeting/meeting.ts'
import type { CloseOptions, Seat } from '../meeting/seat-table.ts'
import type { ProbeResponder } from './probe-responder.ts'

/** Every message counts as at least this many bytes, since even a small one is parsed and answered. */
const MIN_CHARGED_BYTES = 4096
/** The byte rate allows only a short burst, since the mixer would load a burst of masks all at once. */
const LEADER_BURST_SECONDS = 0.02
/** What a media offer counts as in messages, and what an FEC shard counts as in frames. */
const COST = { media: 5, shard: 0.2 }

/** Most of a leader's commands are limited only in bytes. Too many `epoch-open` would use up the numbers. */
const isBulkCommand = (message: ClientMessage): boolean =>
  isLeaderMessage(message) && message.type !== 'epoch-open'

/** What an adapter calls when something happens on one client's transport. */
export type ClientEvents = Pick<ClientConnection, 'receive' | 'receiveFrame' | 'loseMedia' | 'close'>

interface ClientConnectionOptions {
  limits: ServerLimits
  stats: ServerStats
  onEntryMessage(message: EntryMessage, now: number): MessageDrop | void
  onClose(): void
}

/** One client's connection. It decodes and rate-limits all that the client sends, and then passes it on. */
export class ClientConnection implements JoiningConnection {
  readonly transport: ClientTransport
  readonly challenge = randomBytes(16)
  joined: { meeting: Meeting; seat: Seat } | undefined
  probe: ProbeResponder | undefined
  readonly #options: ClientConnectionOptions
  readonly #decoder = new FecDecoder()
  readonly #messageRate: TokenBucket
  readonly #frameRate: TokenBucket
  readonly #byteRate: TokenBucket
  #closed = false

  constructor(transport: ClientTransport, options: ClientConnectionOptions) {
    const { messagesPerSecond, framesPerSecond, leaderBytesPerSecond } = options.limits
    this.transport = transport
    this.#options = options
    this.#messageRate = new TokenBucket(messagesPerSecond, BURST_SECONDS)
    this.#frameRate = new TokenBucket(framesPerSecond, BURST_SECONDS)
    this.#byteRate = new TokenBucket(leaderBytesPerSecond, LEADER_BURST_SECONDS)
  }

  send(message: ServerMessage): void {
    this.transport.send(encodeMessage(message))
  }

  receive(bytes: Uint8Array, now: number): void {
    if (this.#closed) return
    if (bytes.length > this.#options.limits.messageBytes) return this.refuse('messageBytes')
    const message = decodeMessage(ClientMessage, bytes)
    const isBulk = typeof message !== 'string' && isBulkCommand(message) && this.joined?.seat.hasLed
    const cost = typeof message !== 'string' && isMediaRequest(message) ? COST.media : 1
    if (!isBulk && !this.#messageRate.take(now, cost)) return this.refuse('messagesPerSecond')
    const debtMs = this.#byteRate.borrow(Math.max(MIN_CHARGED_BYTES, bytes.length), now)
    if (debtMs > 0) this.transport.pause(debtMs)

    const dropped = typeof message === 'string' ? message : this.#handle(message, now)
    if (dropped) this.#options.stats.dropMessage(dropped)
    if (dropped === 'version' && !this.joined) this.close('version')
  }

  /** The core keeps the bytes, so the adapter must not reuse them. */
  receiveFrame(bytes: Uint8Array, now: number): void {
    if (this.#closed) return
    const expected = (this.joined?.meeting ?? this.probe)?.frameBytes
    const cost = isShard(bytes) ? COST.shard : isFragment(bytes) ? 1 / fragmentCount(expected?.up ?? 0) : 1
    if (!this.#frameRate.take(now, cost)) return this.refuse('framesPerSecond')
    // Recovering a frame from parity is slow, so it is tried only for the expected frame sizes.
    const frame = expected && this.#decoder.receive(bytes, expected.upSizes)
    if (!frame) return
    this.joined?.meeting.receiveFrame(this.joined.seat, frame, now, this.#decoder.takeDamage())
    const answer = this.probe?.answer(frame)
    if (answer) this.transport.sendFrame(answer)
  }

  loseMedia(): void {
    this.joined?.meeting.loseMedia(this.joined.seat)
  }

  refuse(name: LimitName, reason: CloseReason = 'limit'): void {
    if (this.#closed) return
    this.#options.stats.exceedLimit(name)
    this.close(reason, { limit: { name, value: this.#options.limits[name] } })
  }

  refuseForLoad(): void {
    if (this.#closed) return
    this.#options.stats.refusedForLoad++
    this.close('full', { busy: true })
  }

  /** With no reason, the client has disconnected. With one, the server disconnects it. */
  close(reason?: CloseReason, { dismissed = false, ...details }: CloseOptions = {}): void {
    if (this.#closed) return
    this.#closed = true
    if (reason) this.send({ type: 'closed', reason, ...details })
    this.joined?.meeting.leave(this.joined.seat, dismissed)
    this.joined = undefined
    this.#options.onClose()
    this.transport.close()
  }

  #handle(message: ClientMessage, now: number): MessageDrop | void {
    if (this.probe)
      return isMediaRequest(message) ? openMedia(this.transport, message, this.probe.frameBytes) : 'forbidden'
    if (isEntryMessage(message)) return this.#options.onEntryMessage(message, now)
    return this.joined ? this.joined.meeting.receive(this.joined.seat, message) : 'forbidden'
  }
}
