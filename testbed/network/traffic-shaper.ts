import { Random } from '../random.ts'

/** All but the two bandwidths apply in both directions. Only UDP packets are ever lost. */
export interface NetworkConditions {
  oneWayMs?: number
  /** The probability that a packet is lost, independently of the others. */
  loss?: number
  /** Outages of about `ms`, which come `everyMs` apart on average. */
  bursts?: { ms: number; everyMs: number }
  upMbits?: number
  downMbits?: number
  /** Nothing gets through. UDP packets are lost, and TCP data waits. */
  dead?: boolean
}

/** A home router queues about this much before it drops packets. */
const QUEUE_MS = 300

/** Delays, rate-limits and drops the packets of one direction of a proxy. */
export class TrafficShaper {
  /** Packet headers included. */
  carriedBytes = 0
  readonly #speed: 'upMbits' | 'downMbits'
  readonly #random: Random
  readonly #queue: { at: number; deliver: () => void }[] = []
  #conditions: NetworkConditions = {}
  #freeAt = 0
  #burst = { from: 0, to: 0 }
  #timer: NodeJS.Timeout | undefined

  constructor(speed: 'upMbits' | 'downMbits', seed: number) {
    this.#speed = speed
    this.#random = new Random(seed)
  }

  set(conditions: NetworkConditions): void {
    this.#conditions = conditions
    this.#flush()
  }

  carry(bytes: number, deliver: () => void): void {
    const { dead, loss = 0 } = this.#conditions
    const now = performance.now()
    if (dead || this.#uniform() < loss || this.#inBurst(now) || this.#freeAt - now > QUEUE_MS) return
    this.carryReliably(bytes, deliver)
  }

  carryReliably(bytes: number, deliver: () => void): void {
    const { oneWayMs = 0 } = this.#conditions
    const mbits = this.#conditions[this.#speed] ?? Infinity
    this.#freeAt = Math.max(this.#freeAt, performance.now()) + (bytes * 8) / mbits / 1000
    this.carriedBytes += bytes
    this.#queue.push({ at: this.#freeAt + oneWayMs, deliver })
    if (!this.#timer) this.#flush()
  }

  #flush(): void {
    clearTimeout(this.#timer)
    this.#timer = undefined
    if (this.#conditions.dead) return
    while (this.#queue[0] && this.#queue[0].at <= performance.now()) this.#queue.shift()!.deliver()
    if (this.#queue[0])
      this.#timer = setTimeout(() => this.#flush(), Math.max(0, this.#queue[0].at - performance.now()))
  }

  #inBurst(now: number): boolean {
    const { bursts } = this.#conditions
    if (!bursts) return false
    if (now > this.#burst.to) {
      const from = now + bursts.everyMs * (0.5 + this.#uniform())
      this.#burst = { from, to: from + bursts.ms * (0.5 + this.#uniform()) }
    }
    return now >= this.#burst.from
  }

  #uniform(): number {
    return this.#random.below(1e6) / 1e6
  }
}
