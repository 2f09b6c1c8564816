import type { QueriedMethod } from '@sotto/he-wasm/mixer/lines'
import {
  type ClientMessage,
  decodeLineFrame,
  encodeLineFrame,
  LIMITS,
  LINE_STEP_MS,
  type LineRefusal,
  MAILBOX_BYTES,
  MAX_MAILBOXES,
  type OfType,
  packSeats,
  type RetrievalMethod,
  type ServerMessage,
} from '@sotto/protocol'
import type { FeatureContext } from '../../meeting/meeting-context.ts'
import { broadcast, type Seat } from '../../meeting/seat-table.ts'
import { ArrivalFeedback } from '../../mixing/arrival-feedback.ts'
import { DialQueue } from './dial-queue.ts'
import { MailboxStore } from './mailbox-store.ts'
import { FEATURE_NAME, type LineNodeMessage } from './node-messages.ts'
import type { PirEngine } from './pir-engine.ts'
import { QueryCollector } from './query-collector.ts'
import { planRound, type Round } from './round.ts'

/** Dial messages are collected for this long, and then sent to every subscriber. */
const DIAL_PERIOD_MS = 6 * LINE_STEP_MS
/** A subround's answers wait this long for the other nodes' mailboxes. */
const AWAIT_NODES_MS = 30
const NO_ANSWER = new Uint8Array()

export type LineMessage = OfType<ClientMessage, 'line-subscribe' | 'line-dial' | 'line-query'>

/** A seat that has asked for a mailbox. */
interface Subscriber {
  readonly seat: Seat
  readonly feedback: ArrivalFeedback
  /** The last round that was announced to this seat. */
  announced?: Round
  /** Each subscriber may dial once in a round. */
  mayDial?: boolean
}

/**
 * Runs one meeting's private lines. In each subround, every subscriber writes to their own mailbox and reads
 * one by private information retrieval (PIR). All are treated alike, in a call or not.
 */
export class PirServer {
  /** Set while lines are on, with the method that the leader prefers. */
  enabled: { method?: RetrievalMethod } | undefined
  current: Round | undefined
  #next: Round | undefined
  #rounds = 0
  /** This survives `turnOff`, so that switching lines off and on cannot start one engine after another. */
  #nextRoundAt = 0
  readonly #meeting: FeatureContext
  readonly #createEngine: (method: QueriedMethod) => PirEngine
  readonly #subscribers = new Map<number, Subscriber>()
  readonly #collectors = new Map<RetrievalMethod, QueryCollector>()
  #mailboxes = new MailboxStore()
  #dials = new DialQueue()
  /** The time of the latest step, and whether that step still waits for the other nodes. */
  #at = 0
  #waiting = false

  constructor(meeting: FeatureContext, createEngine: (method: QueriedMethod) => PirEngine) {
    this.#meeting = meeting
    this.#createEngine = createEngine
  }

  get deadline(): number {
    if (!this.enabled) return Infinity
    return this.#meeting.origin + this.#at + (this.#waiting ? AWAIT_NODES_MS : LINE_STEP_MS)
  }

  turnOff(): void {
    this.enabled = this.current = this.#next = undefined
    this.#mailboxes = new MailboxStore()
    this.#dials = new DialQueue()
    this.#closeUnusedEngines()
  }

  receive(seat: Seat, message: LineMessage): LineRefusal | void {
    const subscriber = this.#subscribers.get(seat.number)
    if (message.type === 'line-subscribe') {
      if (!message.on) this.remove(seat.number)
      else if (!subscriber) this.#subscribers.set(seat.number, { seat, feedback: new ArrivalFeedback() })
      return
    }
    if (!subscriber || !this.#next) return 'turn'
    if (message.type === 'line-query') {
      const { method } = this.current?.number === message.round ? this.current : this.#next
      const collector = this.#collectors.get(method)
      return collector ? collector.receive(seat.number, message) : 'turn'
    }
    if (!subscriber.mayDial) return 'turn'
    subscriber.mayDial = false
    this.#dials.add(message.body)
  }

  receiveFrame(seat: number, bytes: Uint8Array, now: number, damaged: boolean): void {
    const { stats, origin } = this.#meeting
    const [subscriber, round] = [this.#subscribers.get(seat), this.current]
    if (!subscriber || !round) return stats.dropFrame('unmixed')
    const frame = decodeLineFrame(bytes)
    if (typeof frame === 'string' || frame.body.length !== MAILBOX_BYTES) return stats.dropFrame('size')
    subscriber.feedback.record(frame, origin + (frame.tick + 1) * round.subroundMs - now, damaged)
    const dropped = this.#mailboxes.write(seat, frame, round.subroundMs)
    if (dropped) stats.dropFrame(dropped)
  }

  receiveFromNode(node: number, message: LineNodeMessage): void {
    if (!this.enabled) return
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

  remove(seat: number): void {
    this.#subscribers.delete(seat)
    for (const collector of this.#collectors.values()) collector.remove(seat)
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
    return this.#at % (this.current?.subroundMs ?? LINE_STEP_MS) === 0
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
    const round = this.current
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
    const { method: preferred } = this.enabled!
    const next =
      this.#subscribers.size > 0 ? planRound(++this.#rounds, seats, preferred, this.#at) : undefined
    this.current = this.#next
    this.#next = next
    if (this.current) this.#collectors.get(this.current.method)?.begin(this.current)
    this.#closeUnusedEngines()
    if (!next) return
    this.#nextRoundAt = next.startsAt
    const { number: round, method } = next
    if (method !== 'all' && !this.#collectors.has(method))
      this.#collectors.set(method, new QueryCollector(method, this.#createEngine(method)))
    for (const subscriber of this.#subscribers.values())
      Object.assign(subscriber, { announced: next, mayDial: true })
    this.#sendToSubscribers({ type: 'line-round', round, method, seats: packSeats([...next.seats]) })
  }

  #closeUnusedEngines(): void {
    for (const [method, collector] of this.#collectors) {
      if (method === this.current?.method || method === this.#next?.method) continue
      collector.engine.close()
      this.#collectors.delete(method)
    }
  }

  #sendToSubscribers(message: ServerMessage): void {
    const seats = [...this.#subscribers.values()].map(({ seat }) => seat)
    broadcast(seats, message)
  }

  #sendToNodes(message: LineNodeMessage): void {
    this.#meeting.cluster?.sendToFeature(FEATURE_NAME, message)
  }
}
