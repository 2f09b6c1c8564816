/** An honest server's clock may run a little faster than this client's. */
const SLACK = 0.9

/** Limits the work that a server can ask of this client to the rate at which an honest server would ask. */
export class WorkRateLimiter {
  #dueAt = -Infinity

  /** Allows work that is due once in `everyMs`, and up to `burstMs` of it at once, to catch up after a stall. */
  allows(now: number, everyMs: number, burstMs: number): boolean {
    if (this.#dueAt - now > burstMs) return false
    this.#dueAt = Math.max(this.#dueAt, now) + SLACK * everyMs
    return true
  }
}
