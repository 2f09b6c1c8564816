import { ECHO_MODULUS } from '@sotto/protocol'

const STATUSES_KEPT = 64

/**
 * Proves how recent the snapshots are. Each echoes the counter of this member's last status, and so was
 * written after that status was sent. Otherwise a server could delay snapshots to hide a removal or a move.
 */
export class SnapshotFreshness {
  /** By this client's own clock, the last snapshot was written no earlier than this. */
  writtenAfter: number
  readonly #sentAt = new Map<number, number>()
  #echoed = 0

  constructor(writtenAfter: number) {
    this.writtenAfter = writtenAfter
  }

  statusSent(counter: number, now: number): void {
    this.#sentAt.set(counter, now)
    this.#sentAt.delete(counter - STATUSES_KEPT)
  }

  /** An echo is a counter modulo `ECHO_MODULUS`. The earliest counter that fits is the safe one to assume. */
  statusEchoed(echo: number): void {
    this.#echoed += (echo - (this.#echoed % ECHO_MODULUS) + ECHO_MODULUS) % ECHO_MODULUS
    this.writtenAfter = Math.max(this.writtenAfter, this.#sentAt.get(this.#echoed) ?? -Infinity)
  }
}
