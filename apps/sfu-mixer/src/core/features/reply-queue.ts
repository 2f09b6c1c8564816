import { BURST_SECONDS, encodeMessage, type ServerMessage, TokenBucket } from '@sotto/protocol'
import type { Seat } from '../meeting/seat-table.ts'

/** Everyone reads every ballot, or a file, at once. Sending them in small rounds leaves the thread free for each tick. */
const ROUND = { ms: 4, bytes: 512 * 1024, minBytesEach: 4096 }
/** Rounds go on for this long after the last reply, because a client's next request follows at once. */
const LINGER_MS = 250

/** Returns undefined while there is nothing to say yet. */
export type Reply = () => ServerMessage | undefined

/** Paces the replies to requests. Each client waits for its reply, so this also keeps it under its rate limit. */
export class ReplyQueue {
  readonly #pending = new Map<Seat, Map<string, Reply>>()
  readonly #rates = new WeakMap<Seat, TokenBucket>()
  readonly #perSecond: number
  #woken = false
  #activeUntil = -Infinity
  #lastRound = -Infinity

  constructor(perSecond: number) {
    this.#perSecond = perSecond
  }

  get deadline(): number | undefined {
    return this.#lastRound < this.#activeUntil ? this.#lastRound + ROUND.ms : undefined
  }

  /** A request replaces the seat's earlier one of the same kind. */
  add(seat: Seat, kind: string, reply: Reply): void {
    this.#pending.set(seat, (this.#pending.get(seat) ?? new Map<string, Reply>()).set(kind, reply))
    this.wake()
  }

  /** Call when a reply that had nothing to say may have something. */
  wake(): void {
    this.#woken = true
  }

  removeSeat(number: number): void {
    for (const seat of this.#pending.keys()) if (seat.number === number) this.#pending.delete(seat)
  }

  advance(now: number): void {
    if (now < this.#lastRound + ROUND.ms) return
    if (this.#woken) this.#activeUntil = now + LINGER_MS
    else if (this.deadline === undefined) return
    this.#lastRound = now
    if (this.#woken) this.#woken = !this.#serve(now)
  }

  /** Returns whether every reply that is ready has been sent. */
  #serve(now: number): boolean {
    let [space, done] = [ROUND.bytes, true]
    for (const [seat, replies] of new Map(this.#pending)) {
      if (space <= 0) return false
      const rate = this.#rates.get(seat) ?? new TokenBucket(this.#perSecond, BURST_SECONDS / 2)
      this.#rates.set(seat, rate)
      // A seat that has had its turn goes to the back.
      this.#pending.delete(seat)
      for (const [kind, reply] of replies) {
        const message = reply()
        if (!message) continue
        if (!rate.take(now)) {
          done = false
          break
        }
        const encoded = encodeMessage(message)
        replies.delete(kind)
        space -= Math.max(ROUND.minBytesEach, encoded.length)
        seat.connection.transport.send(encoded)
      }
      if (replies.size > 0) this.#pending.set(seat, replies)
    }
    return done
  }
}
