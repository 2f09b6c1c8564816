import { concatBytes } from '@noble/curves/utils.js'
import type { QueriedMethod } from '@sotto/he-wasm/mixer/lines'
import {
  type ClientMessage,
  decodeLineFrame,
  encodeLineFrame,
  encodeMessage,
  DIAL_BYTES,
  DIALS_PER_MESSAGE,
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
import { ArrivalFeedback } from '../../mixing/arrival-feedback.ts'
import { type Seat, tell } from '../../meeting/seat-table.ts'
import type { ServerStats } from '../../common/server-stats.ts'
import type { PirEngine } from './pir-engine.ts'
import { QueryCollector } from './query-collector.ts'
import { MailboxStore, type MailboxBatch } from './mailbox-store.ts'
import { planRound, type Round } from './round.ts'

/** Hellos are gathered for this long, and then go to everyone. */
const DIALLING_MS = 6 * LINE_STEP_MS
/** Everyone dials at the start of a round. In a large meeting, all their dials at once would overflow a socket's queue. */
const MESSAGES_AT_ONCE = 16
/** A subround's answers wait this long for the other nodes' mailboxes. */
const PARCELS_MS = 30
const NO_ANSWER = new Uint8Array()

export type LineMessage = OfType<ClientMessage, 'line-subscribe' | 'line-dial' | 'line-query'>
export type LineNews = ({ type: 'parcel' } & MailboxBatch) | { type: 'dials'; dials: Uint8Array }

interface Owner {
  readonly seat: Seat
  readonly punctuality: ArrivalFeedback
  /** The last round that was announced to them. */
  toldOf?: Round
  mayDial: boolean
}

export interface PostOfficeOptions {
  stats: ServerStats
  /** When the meeting's tick 0 began. */
  origin: () => number
  hireClerk(method: QueriedMethod): PirEngine
  tellOtherNodes?: ((news: LineNews) => void) | undefined
}

/** One meeting's private lines. It treats every owner of a mailbox alike, since it cannot tell who is in a call. */
export class PirServer {
  /** While lines are on. */
  wanted: { method?: RetrievalMethod } | undefined
  current: Round | undefined
  #next: Round | undefined
  #rounds = 0
  /** It outlasts `turnOff`, so that switching lines off and on cannot hire clerk after clerk. */
  #nextRoundAt = 0
  readonly #options: PostOfficeOptions
  readonly #owners = new Map<number, Owner>()
  readonly #desks = new Map<RetrievalMethod, QueryCollector>()
  #mailboxes = new MailboxStore()
  #dials: { unshared: Uint8Array[]; unsent: Uint8Array[] } = { unshared: [], unsent: [] }
  /** The last step, and whether it still waits for the other nodes. */
  #at = 0
  #waiting = false

  constructor(options: PostOfficeOptions) {
    this.#options = options
  }

  get deadline(): number {
    return this.wanted
      ? this.#options.origin() + this.#at + (this.#waiting ? PARCELS_MS : LINE_STEP_MS)
      : Infinity
  }

  turnOff(): void {
    this.wanted = this.current = this.#next = undefined
    this.#mailboxes = new MailboxStore()
    this.#dials = { unshared: [], unsent: [] }
    this.#closeUnusedDesks()
  }

  receive(seat: Seat, message: LineMessage): LineRefusal | void {
    const owner = this.#owners.get(seat.number)
    if (message.type === 'line-subscribe') {
      if (!message.on) return this.remove(seat.number)
      return void this.#owners.set(
        seat.number,
        owner ?? { seat, punctuality: new ArrivalFeedback(), mayDial: false },
      )
    }
    if (!owner || !this.#next) return 'turn'
    if (message.type === 'line-query') {
      const { method } = this.current?.number === message.round ? this.current : this.#next
      const desk = this.#desks.get(method)
      return desk ? desk.take(seat.number, message) : 'turn'
    }
    if (!owner.mayDial) return 'turn'
    owner.mayDial = false
    this.#dials.unshared.push(message.body)
  }

  receiveFrame(seat: number, bytes: Uint8Array, now: number, damaged: boolean): void {
    const { stats, origin } = this.#options
    const [owner, round] = [this.#owners.get(seat), this.current]
    if (!owner || !round) return stats.dropFrame('unmixed')
    const frame = decodeLineFrame(bytes)
    if (typeof frame === 'string' || frame.body.length !== MAILBOX_BYTES) return stats.dropFrame('size')
    owner.punctuality.note(frame, origin() + (frame.tick + 1) * round.subroundMs - now, damaged)
    const dropped = this.#mailboxes.write(seat, frame, round.subroundMs)
    if (dropped) stats.dropFrame(dropped)
  }

  hear(node: number, news: LineNews): void {
    if (!this.wanted) return
    const dropped =
      news.type === 'parcel' ? this.#mailboxes.takeParcel(node, news) : this.#keepHellos(news.dials)
    if (dropped) this.#options.stats.dropFrame(dropped)
  }

  advance(now: number): void {
    while (this.deadline <= now) {
      // After a stall of the server itself, old steps are not worth taking.
      const stale = Math.floor((now - this.deadline - LIMITS.staleMs) / LINE_STEP_MS)
      if (this.#waiting) this.#finishStep()
      else this.#beginStep(this.#at + LINE_STEP_MS * (1 + Math.max(0, stale)))
    }
  }

  remove(seat: number): void {
    this.#owners.delete(seat)
    for (const desk of this.#desks.values()) desk.remove(seat)
  }

  #keepHellos(dials: Uint8Array): 'size' | void {
    const { unsent } = this.#dials
    if (dials.length % DIAL_BYTES !== 0 || unsent.length >= MAX_MAILBOXES) return 'size'
    for (let at = 0; at < dials.length; at += DIAL_BYTES) unsent.push(dials.subarray(at, at + DIAL_BYTES))
  }

  #beginStep(at: number): void {
    const { tellOtherNodes } = this.#options
    const dials = this.#dials.unshared.splice(0)
    this.#at = at
    this.#mailboxes.close(at)
    this.#dials.unsent.push(...dials)
    while (tellOtherNodes && dials.length > 0)
      tellOtherNodes({ type: 'dials', dials: concatBytes(...dials.splice(0, DIALS_PER_MESSAGE)) })
    if (tellOtherNodes && at % (this.current?.subroundMs ?? LINE_STEP_MS) === 0) {
      const seats = [...this.#owners.keys()]
      tellOtherNodes({ type: 'parcel', endedAt: at, seats, packets: this.#mailboxes.read(seats, at) })
    }
    if (this.#mailboxes.seatsElsewhere.length > 0) this.#waiting = true
    else this.#finishStep()
  }

  #finishStep(): void {
    const at = this.#at
    this.#waiting = false
    if (at % (this.current?.subroundMs ?? LINE_STEP_MS) === 0) this.#answer()
    if (at % DIALLING_MS === 0) this.#sendHellos()
    if (at >= this.#nextRoundAt) this.#beginRound()
    const next = this.#next
    const desk = next && this.#desks.get(next.method)
    if (!desk) return
    for (const [number, { seat, toldOf }] of this.#owners) {
      const ask = toldOf === next && desk.askOf(number, next, at)
      if (ask) tell(seat, ask)
    }
  }

  /** Whoever cannot be answered yet still gets a header, which shows that their channel works and sets their clock. */
  #answer(): void {
    const round = this.current
    const tick = round ? this.#at / round.subroundMs - 1 : 0
    const mailboxes = this.#mailboxes.read(round?.seats ?? [], this.#at)
    const desk = round && this.#desks.get(round.method)
    const inRound = (seat: number): boolean => round?.seats.has(seat) ?? false
    const send = (seat: number, body: Uint8Array): void => {
      const owner = this.#owners.get(seat)
      const epoch = inRound(seat) ? round!.number : 0
      owner?.seat.caller.transport.sendFrame(
        encodeLineFrame({ epoch, tick, ...owner.punctuality.take(), body }),
      )
    }
    const asking: number[] = []
    for (const seat of this.#owners.keys()) {
      if (inRound(seat) && desk?.canAnswer(seat) && !desk.clerk.behind) asking.push(seat)
      else send(seat, inRound(seat) && !desk ? mailboxes : NO_ANSWER)
    }
    if (desk?.clerk.behind) this.#options.stats.ticksSkipped++
    if (asking.length > 0) desk!.clerk.serve(mailboxes, asking, send)
  }

  #sendHellos(): void {
    const { unsent } = this.#dials
    for (let sent = 0; sent < MESSAGES_AT_ONCE && unsent.length > 0; sent++)
      this.#tellOwners({ type: 'line-dials', dials: concatBytes(...unsent.splice(0, DIALS_PER_MESSAGE)) })
  }

  #beginRound(): void {
    const seats = [...this.#owners.keys(), ...this.#mailboxes.seatsElsewhere].slice(0, MAX_MAILBOXES)
    const current = (this.current = this.#next)
    const next = (this.#next =
      this.#owners.size > 0 ? planRound(++this.#rounds, seats, this.wanted!.method, this.#at) : undefined)
    if (current) this.#desks.get(current.method)?.begin(current)
    this.#closeUnusedDesks()
    if (!next) return
    this.#nextRoundAt = next.startsAt
    const { method } = next
    if (method !== 'all' && !this.#desks.has(method))
      this.#desks.set(method, new QueryCollector(method, this.#options.hireClerk(method)))
    for (const owner of this.#owners.values()) Object.assign(owner, { toldOf: next, mayDial: true })
    this.#tellOwners({ type: 'line-round', round: next.number, method, seats: packSeats([...next.seats]) })
  }

  #closeUnusedDesks(): void {
    for (const [method, desk] of this.#desks) {
      if (method === this.current?.method || method === this.#next?.method) continue
      desk.clerk.close()
      this.#desks.delete(method)
    }
  }

  #tellOwners(message: ServerMessage): void {
    const encoded = encodeMessage(message)
    for (const { seat } of this.#owners.values()) seat.caller.transport.send(encoded)
  }
}
