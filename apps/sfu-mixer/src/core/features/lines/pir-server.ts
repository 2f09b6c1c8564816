import type { PirResponder, QueriedMethod } from '@sotto/he-wasm/mixer/lines'
import {
  type ClientMessage,
  decodeLineFrame,
  encodeLineFrame,
  isLineFrame,
  LIMITS,
  LINE_STEP_MS,
  type LineRefusal,
  MAILBOX_BYTES,
  MAX_MAILBOXES,
  type OfType,
  packSeats,
  type RetrievalMethod,
  type ServerMessage,
  type ServerRecord,
} from '@sotto/protocol'
import { z } from 'zod'
import { nodeOf } from '../../common/seat-numbers.ts'
import type { MessageDrop } from '../../common/server-stats.ts'
import type { Feature, FeatureContext, MeetingFeature } from '../../meeting/feature.ts'
import { broadcast, type Seat } from '../../meeting/seat-table.ts'
import { ArrivalFeedback } from '../../mixing/arrival-feedback.ts'
import { DialBatch, DialBroadcastQueue } from './dial-broadcast-queue.ts'
import { MailboxBatch, MailboxStore } from './mailbox-store.ts'
import { type PirEngine, pirEngineOf } from './pir-engine.ts'
import { QueryCollector } from './query-collector.ts'
import { planRound, type Round } from './round.ts'

/** Dial messages are collected for this long, and then sent to every subscriber. */
const DIAL_PERIOD_MS = 6 * LINE_STEP_MS
/** A subround's answers wait this long for the other nodes' mailboxes. */
const AWAIT_NODES_MS = 30
const NO_ANSWER = new Uint8Array()

const LineNodeMessage = z.discriminatedUnion('type', [MailboxBatch, DialBatch])

/** An engine that loses its state calls `failed` once, and never from within a call to the engine. */
type CreateResponder = (method: QueriedMethod, failed: () => void) => PirResponder | PirEngine
type LineMessage = OfType<ClientMessage, 'line-subscribe' | 'line-dial' | 'line-query'>

/** A seat that has asked for a mailbox. */
interface Subscriber {
  readonly seat: Seat
  readonly feedback: ArrivalFeedback
  /** The last round that was announced to this seat. */
  announced?: Round
  /** Each subscriber may dial once in a round. */
  mayDial?: boolean
}

/** Private lines: calls between two members, in which the server cannot tell who talks to whom. */
export function lines(createResponder: CreateResponder): Feature {
  return { attach: (meeting) => new PirServer(meeting, createResponder) }
}

/** In each subround, every subscriber writes their own mailbox and reads one by PIR, in a call or not. */
class PirServer implements MeetingFeature {
  readonly name = 'lines'
  /** Set while lines are on, with the method that the leader prefers. */
  #enabled: { method?: RetrievalMethod } | undefined
  #current: Round | undefined
  #next: Round | undefined
  #rounds = 0
  /** This survives `close`, so that switching lines off and on cannot start one engine after another. */
  #nextRoundAt = 0
  readonly #meeting: FeatureContext
  readonly #createResponder: CreateResponder
  readonly #subscribers = new Map<number, Subscriber>()
  readonly #collectors = new Map<RetrievalMethod, QueryCollector>()
  #mailboxes = new MailboxStore()
  #dials = new DialBroadcastQueue()
  /** The time of the latest step, and whether that step still waits for the other nodes. */
  #at = 0
  #waiting = false

  readonly messages: MeetingFeature['messages'] = {
    'line-subscribe': (message, seat) => this.#receive(message, seat),
    'line-dial': (message, seat) => this.#receive(message, seat),
    'line-query': (message, seat) => this.#receive(message, seat),
  }

  readonly commands: MeetingFeature['commands'] = {
    'lines-set': ({ on, method }) => (on ? this.#enable(method) : this.close()),
  }

  constructor(meeting: FeatureContext, createResponder: CreateResponder) {
    this.#meeting = meeting
    this.#createResponder = createResponder
  }

  get deadline(): number {
    if (!this.#enabled) return Infinity
    return this.#meeting.origin + this.#at + (this.#waiting ? AWAIT_NODES_MS : LINE_STEP_MS)
  }

  get shape(): MeetingFeature['shape'] {
    return { lines: this.#enabled && { ...this.#enabled, elsewhere: this.#meeting.elsewhere.people } }
  }

  addToRecord(record: ServerRecord): void {
    const round = this.#current
    record.lines = round && { method: round.method, mailboxes: round.seats.size }
    for (const entry of record.seats) entry.mailbox = round?.seats.has(entry.seat) ?? false
  }

  close(): void {
    this.#enabled = this.#current = this.#next = undefined
    this.#mailboxes = new MailboxStore()
    this.#dials = new DialBroadcastQueue()
    this.#closeUnusedEngines()
  }

  receiveFrame(seat: number, bytes: Uint8Array, now: number, damaged: boolean): boolean {
    if (!isLineFrame(bytes)) return false
    this.#write(seat, bytes, now, damaged)
    return true
  }

  receiveFromNode(node: number, received: unknown): MessageDrop | void {
    const message = LineNodeMessage.safeParse(received).data
    if (!message) return 'malformed'
    if (message.type === 'mailboxes' && message.seats.some((seat) => nodeOf(seat) !== node))
      return 'forbidden'
    if (!this.#enabled) return
    const dropped =
      message.type === 'dials'
        ? this.#dials.addFromNode(message.dials)
        : this.#mailboxes.addBatch(node, message)
    if (dropped) this.#meeting.stats.dropFrame(dropped)
  }

  advance(now: number): void {
    while (this.deadline <= now) {
      // If the server itself has stalled, steps that are too old are skipped.
      const stale = Math.floor((now - this.deadline - LIMITS.staleMs) / LINE_STEP_MS)
      if (this.#waiting) this.#finishStep()
      else this.#beginStep(this.#at + LINE_STEP_MS * (1 + Math.max(0, stale)))
    }
  }

  removeSeat(seat: number): void {
    this.#subscribers.delete(seat)
    for (const collector of this.#collectors.values()) collector.remove(seat)
  }

  /** The leader repeats this for each newcomer, whose node may have missed it. Only its own node refuses. */
  #enable(method: RetrievalMethod | undefined): MessageDrop | void {
    if (this.#enabled && this.#enabled.method === method) return
    const { arbiter, elsewhere } = this.#meeting
    if (!arbiter.seat || this.#meeting.canCarry({ lines: { method, elsewhere: elsewhere.people } }))
      return void (this.#enabled = { method })
    arbiter.seat.send({ type: 'line-refused', reason: 'busy' })
    return 'forbidden'
  }

  #receive(message: LineMessage, seat: Seat): MessageDrop | void {
    if (!seat.admitted) return 'forbidden'
    const reason = this.#handle(message, seat)
    if (!reason) return
    seat.send({ type: 'line-refused', reason })
    return reason === 'turn' ? 'forbidden' : 'malformed'
  }

  #handle(message: LineMessage, seat: Seat): LineRefusal | void {
    const subscriber = this.#subscribers.get(seat.number)
    if (message.type === 'line-subscribe') {
      if (!message.on) this.removeSeat(seat.number)
      else if (!subscriber) this.#subscribers.set(seat.number, { seat, feedback: new ArrivalFeedback() })
      return
    }
    if (!subscriber || !this.#next) return 'turn'
    if (message.type === 'line-query') {
      const { method } = this.#current?.number === message.round ? this.#current : this.#next
      const collector = this.#collectors.get(method)
      return collector ? collector.receive(seat.number, message) : 'turn'
    }
    if (!subscriber.mayDial) return 'turn'
    subscriber.mayDial = false
    this.#dials.add(message.body)
  }

  #write(seat: number, bytes: Uint8Array, now: number, damaged: boolean): void {
    const { stats, origin } = this.#meeting
    const [subscriber, round] = [this.#subscribers.get(seat), this.#current]
    if (!subscriber || !round) return stats.dropFrame('unmixed')
    const frame = decodeLineFrame(bytes)
    if (typeof frame === 'string' || frame.body.length !== MAILBOX_BYTES) return stats.dropFrame('size')
    subscriber.feedback.record(frame, origin + (frame.tick + 1) * round.subroundMs - now, damaged)
    const dropped = this.#mailboxes.write(seat, frame, round.subroundMs)
    if (dropped) stats.dropFrame(dropped)
  }

  #beginStep(at: number): void {
    const { cluster } = this.#meeting
    this.#at = at
    this.#mailboxes.close(at)
    for (const dials of this.#dials.share()) this.#sendToNodes({ type: 'dials', dials })
    if (cluster && this.#endsSubround) {
      const seats = [...this.#subscribers.keys()]
      this.#sendToNodes({ type: 'mailboxes', endedAt: at, seats, packets: this.#mailboxes.read(seats, at) })
    }
    if (this.#mailboxes.seatsElsewhere.length > 0) this.#waiting = true
    else this.#finishStep()
  }

  get #endsSubround(): boolean {
    return this.#at % (this.#current?.subroundMs ?? LINE_STEP_MS) === 0
  }

  #finishStep(): void {
    const at = this.#at
    this.#waiting = false
    if (this.#endsSubround) this.#answer()
    if (at % DIAL_PERIOD_MS === 0)
      for (const dials of this.#dials.nextBatches()) this.#sendToSubscribers({ type: 'line-dials', dials })
    if (at >= this.#nextRoundAt) this.#beginRound()
    const next = this.#next
    const collector = next && this.#collectors.get(next.method)
    if (!collector) return
    for (const [number, { seat, announced }] of this.#subscribers) {
      const request = announced === next && collector.nextRequest(number, next, at)
      if (request) seat.send(request)
    }
  }

  /** A seat with no answer yet still gets a header, which shows that its channel works and sets its clock. */
  #answer(): void {
    const round = this.#current
    const tick = round ? this.#at / round.subroundMs - 1 : 0
    const mailboxes = this.#mailboxes.read(round?.seats ?? [], this.#at)
    const collector = round && this.#collectors.get(round.method)
    const inRound = (seat: number): boolean => round?.seats.has(seat) ?? false
    const send = (seat: number, body: Uint8Array): void => {
      const subscriber = this.#subscribers.get(seat)
      const epoch = inRound(seat) ? round!.number : 0
      subscriber?.seat.connection.transport.sendFrame(
        encodeLineFrame({ epoch, tick, ...subscriber.feedback.takeFeedback(), body }),
      )
    }
    const querying: number[] = []
    for (const seat of this.#subscribers.keys()) {
      if (inRound(seat) && collector?.canAnswer(seat) && !collector.engine.behind) querying.push(seat)
      else send(seat, inRound(seat) && !collector ? mailboxes : NO_ANSWER)
    }
    if (collector?.engine.behind) this.#meeting.stats.ticksSkipped++
    if (querying.length > 0) collector!.engine.serve(mailboxes, querying, send)
  }

  #beginRound(): void {
    const seats = [...this.#subscribers.keys(), ...this.#mailboxes.seatsElsewhere].slice(0, MAX_MAILBOXES)
    const { method: preferred } = this.#enabled!
    const next =
      this.#subscribers.size > 0 ? planRound(++this.#rounds, seats, preferred, this.#at) : undefined
    this.#current = this.#next
    this.#next = next
    if (this.#current) this.#collectors.get(this.#current.method)?.begin(this.#current)
    this.#closeUnusedEngines()
    if (!next) return
    this.#nextRoundAt = next.startsAt
    const { number: round, method } = next
    if (method !== 'all' && !this.#collectors.has(method)) {
      const responder = this.#createResponder(method, () => this.#meeting.close('shutdown'))
      this.#collectors.set(method, new QueryCollector(method, pirEngineOf(responder, method)))
    }
    for (const subscriber of this.#subscribers.values())
      Object.assign(subscriber, { announced: next, mayDial: true })
    this.#sendToSubscribers({ type: 'line-round', round, method, seats: packSeats([...next.seats]) })
  }

  #closeUnusedEngines(): void {
    for (const [method, collector] of this.#collectors) {
      if (method === this.#current?.method || method === this.#next?.method) continue
      collector.engine.close()
      this.#collectors.delete(method)
    }
  }

  #sendToSubscribers(message: ServerMessage): void {
    const seats = [...this.#subscribers.values()].map(({ seat }) => seat)
    broadcast(seats, message)
  }

  #sendToNodes(message: z.infer<typeof LineNodeMessage>): void {
    this.#meeting.cluster?.sendToFeature(this.name, message)
  }
}
