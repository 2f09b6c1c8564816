import { bytes, type ClientMessage, type LeaderMessage, LIMITS, type OfType, u32 } from '@sotto/protocol'
import { z } from 'zod'
import { release, reserve } from '../../common/memory-budget.ts'
import type { MessageDrop } from '../../common/server-stats.ts'
import type { Feature, FeatureContext, MeetingFeature } from '../../meeting/feature.ts'
import { broadcast, type Seat } from '../../meeting/seat-table.ts'
import { BallotBox } from './ballot-box.ts'

/** What a leader may send to everyone between two snapshot requests, and the least that a message counts. */
const BROADCAST = { bytes: 2 * 1024 * 1024, minBytes: 16 * 1024 }

/** A ballot that one node has accepted. Every node keeps every ballot, for the trustees that it serves. */
const SharedBallot = z.object({ voter: u32, body: bytes(0, LIMITS.messageBytes) })

export const polls: Feature = { attach: (meeting) => new PollRelay(meeting) }

/** The server's part in one meeting's polls. It relays sealed poll messages, and keeps the ballot box. */
class PollRelay implements MeetingFeature {
  readonly name = 'polls'
  readonly #meeting: FeatureContext
  /** What the leader has allowed each seat, so that no member can flood the leader or the server. */
  readonly #allowances = new WeakMap<Seat, { replyBytes: number; ballots: number }>()
  #box: BallotBox | undefined
  #broadcastBytesLeft = BROADCAST.bytes

  readonly commands: MeetingFeature['commands'] = {
    'poll-key': ({ seat: number, body, replyBytes, ballots }) => {
      const seat = this.#meeting.seats.get(number)
      if (!seat?.admitted) return 'gone'
      this.#allowances.set(seat, { replyBytes, ballots })
      return seat.send({ type: 'poll-key', body })
    },
    'poll-broadcast': (command) => this.#broadcast(command),
    'ballot-box-open': (command) => this.#openBox(new BallotBox(command)),
    'ballot-box-close': () => this.#closeBox(),
    'ballot-box-drop': () => this.close(),
  }

  readonly messages: MeetingFeature['messages'] = {
    'poll-reply': ({ body }, seat) => {
      if (!this.#spend(seat, 'replyBytes', body.length)) return 'forbidden'
      return this.#meeting.sendToLeader({ type: 'member-poll-reply', seat: seat.number, body })
    },
    'ballot-request': ({ voters }, seat) => {
      if (!this.#spend(seat, 'ballots', voters.length)) return 'forbidden'
      for (const voter of voters)
        seat.send({ type: 'ballot', voter, body: this.#box?.ballotOf(voter) ?? new Uint8Array() })
    },
    ballot: (ballot, seat) => (this.#allowances.has(seat) ? this.#receiveBallot(ballot, seat) : 'forbidden'),
  }

  constructor(meeting: FeatureContext) {
    this.#meeting = meeting
  }

  onSnapshotRequest(): void {
    this.#broadcastBytesLeft = BROADCAST.bytes
  }

  receiveFromNode(_node: number, message: unknown): MessageDrop | void {
    const ballot = SharedBallot.safeParse(message).data
    if (!ballot) return 'malformed'
    // The leader's node may have counted this ballot before it closed the box, so other nodes keep it.
    const evenIfClosed = !this.#meeting.arbiter.seat
    const refusal = this.#box?.add(ballot.voter, ballot.body, evenIfClosed)
    if (!refusal && this.#box?.full) this.#closeBox()
  }

  close(): void {
    release(this.#meeting.sharedBudgets, this.#box?.bytes ?? 0)
    this.#box = undefined
  }

  #spend(seat: Seat, kind: 'replyBytes' | 'ballots', amount: number): boolean {
    const allowance = this.#allowances.get(seat)
    return allowance !== undefined && (allowance[kind] -= amount) >= 0
  }

  #receiveBallot({ voter, body }: OfType<ClientMessage, 'ballot'>, seat: Seat): MessageDrop | void {
    const reason = this.#box ? this.#box.add(voter, body) : 'late'
    if (reason) {
      seat.send({ type: 'ballot-refused', reason })
      return reason === 'malformed' ? reason : 'forbidden'
    }
    this.#meeting.cluster?.sendToFeature(this.name, { voter, body })
    if (this.#box!.full) this.#closeBox()
  }

  #broadcast({ seats: numbers, body }: OfType<LeaderMessage, 'poll-broadcast'>): MessageDrop | void {
    const { seats } = this.#meeting
    if (!numbers && (this.#broadcastBytesLeft -= Math.max(BROADCAST.minBytes, body.length)) < 0)
      return 'forbidden'
    const named = numbers?.flatMap((number) => seats.get(number) ?? []).filter(({ admitted }) => admitted)
    broadcast(named ?? seats.admitted, { type: 'poll-broadcast', body })
  }

  /** Ballots count against the same memory limits as masks. */
  #openBox(box: BallotBox): void {
    this.close()
    const refusal = reserve(this.#meeting.sharedBudgets, box.bytes)
    if (refusal) this.#meeting.arbiter.seat?.send({ type: 'ballot-box-refused' })
    else this.#box = box
  }

  /** Only the leader's node reports its total. */
  #closeBox(): void {
    const box = this.#box
    if (!box || box.closed) return
    box.closed = true
    this.#meeting.arbiter.seat?.send({ type: 'ballot-box-total', ...box.total })
  }
}
