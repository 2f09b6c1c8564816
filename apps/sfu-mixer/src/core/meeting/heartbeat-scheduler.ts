import { HEARTBEAT_MS } from '@sotto/protocol'

const HALF_BEAT_MS = HEARTBEAT_MS / 2
/** About the most statuses that a leader gets at one beat from speakers, and from the audience. The rest take turns. */
const STATUSES_PER_BEAT = 256
const MOST_TURNS = { speakers: 4, audience: 16 }

/** When members are asked for a status, and half a beat later, the leader for a snapshot. */
export class HeartbeatScheduler {
  deadline: number
  #halfBeats: number
  readonly #shared: boolean

  /** It counts from tick 0, which was at `origin`, `age` ago. If `shared`, it keeps one beat with other nodes. */
  constructor(origin: number, age: number, shared: boolean) {
    this.#halfBeats = Math.max(0, Math.floor(age / HALF_BEAT_MS))
    this.#shared = shared
    this.deadline = origin + (this.#halfBeats + 1) * HALF_BEAT_MS
  }

  /** What is due now, if anything. */
  advance(now: number): 'heartbeat' | 'snapshot-request' | undefined {
    if (now < this.deadline) return undefined
    const missed = Math.floor((now - this.deadline) / HALF_BEAT_MS)
    this.deadline += HALF_BEAT_MS * (1 + missed)
    this.#halfBeats += this.#shared ? missed : 0
    return this.#halfBeats++ % 2 === 1 ? 'heartbeat' : 'snapshot-request'
  }

  /** Whose turn it is to send a status follows from seat numbers and head counts alone. */
  isTurnOf(seat: number, group: keyof typeof MOST_TURNS, count: number): boolean {
    const turns = Math.min(MOST_TURNS[group], Math.ceil(count / STATUSES_PER_BEAT) || 1)
    return (seat + (this.#halfBeats >> 1)) % turns === 0
  }
}
