import type { ClientMessage, LeaderMessage, OfType } from '@sotto/protocol'
import type { Site } from '../../cluster/site.ts'
import type { MemoryBudget } from '../../mixing/mask-store.ts'
import { type Seat, tell } from '../../meeting/seat-table.ts'
import type { MessageDrop } from '../../common/server-stats.ts'
import { BallotBox } from './ballot-box.ts'

/** What a leader may post to everyone between two cues. The smallest letter still counts as so much. */
const TO_ALL = { bytes: 2 * 1024 * 1024, leastBytes: 16 * 1024 }

export type PollMessage = OfType<ClientMessage, 'poll-reply' | 'ballot' | 'ballot-request'>
export type PollOrder = OfType<
  LeaderMessage,
  'poll-key' | 'poll-broadcast' | 'ballot-box-open' | 'ballot-box-close' | 'ballot-box-drop'
>

export interface PollingStationOptions {
  /** Ballots take from the same memory as masks. */
  budgets: readonly MemoryBudget[]
  tellOtherNodes(ballot: OfType<ClientMessage, 'ballot'>): void
}

/** The server's part in one meeting's polls: it carries sealed letters, and keeps the ballot box. */
export class PollRelay {
  readonly #site: Site
  readonly #options: PollingStationOptions
  /** What the leader has allowed each seat. Without it, any member could flood the leader, or drain the server. */
  readonly #allowances = new WeakMap<Seat, { replyBytes: number; ballots: number }>()
  #box: BallotBox | undefined
  #bytesToAll = TO_ALL.bytes

  constructor(site: Site, options: PollingStationOptions) {
    this.#site = site
    this.#options = options
  }

  cued(): void {
    this.#bytesToAll = TO_ALL.bytes
  }

  obey(order: PollOrder): MessageDrop | void {
    switch (order.type) {
      case 'poll-key': {
        const seat = this.#site.seats.get(order.seat)
        if (!seat?.admitted) return 'gone'
        this.#allowances.set(seat, { replyBytes: order.replyBytes, ballots: order.ballots })
        return tell(seat, { type: 'poll-key', body: order.body })
      }
      case 'poll-broadcast':
        return this.#post(order)
      case 'ballot-box-open':
        return this.#open(new BallotBox(order))
      case 'ballot-box-close':
        return this.#closeBox()
      case 'ballot-box-drop':
        return this.dropBox()
    }
  }

  receive(seat: Seat, message: PollMessage): MessageDrop | void {
    const allowance = this.#allowances.get(seat)
    if (!allowance) return 'forbidden'
    switch (message.type) {
      case 'poll-reply':
        if ((allowance.replyBytes -= message.body.length) < 0) return 'forbidden'
        return this.#site.tellLeader({ type: 'member-poll-reply', seat: seat.number, body: message.body })
      case 'ballot-request':
        if ((allowance.ballots -= message.voters.length) < 0) return 'forbidden'
        for (const voter of message.voters)
          tell(seat, { type: 'ballot', voter, body: this.#box?.ballotOf(voter) ?? new Uint8Array() })
        return
      case 'ballot': {
        const reason = this.#box ? this.#box.take(message.voter, message.body) : 'late'
        if (reason) {
          tell(seat, { type: 'ballot-refused', reason })
          return reason === 'malformed' ? reason : 'forbidden'
        }
        this.#options.tellOtherNodes(message)
        if (this.#box!.full) this.#closeBox()
      }
    }
  }

  /** A ballot that another node has taken. Each node keeps them all, for its own trustees. */
  hear({ voter, body }: OfType<ClientMessage, 'ballot'>): void {
    const box = this.#box
    // The leader's node may have counted it before it closed the box.
    if (box && !box.take(voter, body, !this.#site.chair.seat) && box.full) this.#closeBox()
  }

  dropBox(): void {
    for (const budget of this.#options.budgets) budget.bytesLeft += this.#box?.bytes ?? 0
    this.#box = undefined
  }

  #post({ seats: numbers, body }: OfType<PollOrder, 'poll-broadcast'>): MessageDrop | void {
    const { seats } = this.#site
    if (numbers) {
      for (const seat of numbers.map((number) => seats.get(number)))
        if (seat?.admitted) tell(seat, { type: 'poll-broadcast', body })
      return
    }
    if ((this.#bytesToAll -= Math.max(TO_ALL.leastBytes, body.length)) < 0) return 'forbidden'
    seats.tellAdmitted({ type: 'poll-broadcast', body })
  }

  #open(box: BallotBox): void {
    const { budgets } = this.#options
    this.dropBox()
    if (budgets.some(({ bytesLeft }) => box.bytes > bytesLeft))
      return tell(this.#site.chair.seat, { type: 'ballot-box-refused' })
    for (const budget of budgets) budget.bytesLeft -= box.bytes
    this.#box = box
  }

  /** Only the leader's node gives its total. */
  #closeBox(): void {
    const [box, leader] = [this.#box, this.#site.chair.seat]
    if (!box || box.closed) return
    box.closed = true
    tell(leader, { type: 'ballot-box-total', ...box.total })
  }
}
