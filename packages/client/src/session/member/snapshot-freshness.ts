import { ECHO_MODULUS } from '@sotto/protocol'

const STATUSES_KEPT = 64

/** How recent one admission's snapshots are proved to be. Each echoes a status, and so was written after that was sent. */
export class SnapshotFreshness {
  /** By this client's own clock, the last snapshot was written no earlier than this. */
  writtenAfter: number
  readonly #sentAt = new Map<number, number>()
  #echoed = 0

  constructor(since: number) {
    this.writtenAfter = since
  }

  statusSent(counter: number, now: number): void {
    this.#sentAt.set(counter, now)
    this.#sentAt.delete(counter - STATUSES_KEPT)
  }

  /** Of the counters that an echo could stand for, the earliest is taken. */
  statusEchoed(echo: number): void {
    this.#echoed += (echo - (this.#echoed % ECHO_MODULUS) + ECHO_MODULUS) % ECHO_MODULUS
    this.writtenAfter = Math.max(this.writtenAfter, this.#sentAt.get(this.#echoed) ?? -Infinity)
  }
}
