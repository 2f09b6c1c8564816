/** An honest server's clock may run a little faster than this client's. */
const SLACK = 0.9

/** Holds work that the server asks for to the rate of an honest server, by this client's clock. */
export class WorkLimiter {
  #dueAt = -Infinity

  /**
   * Whether to do something that an honest server asks for once in `everyMs`. What a stalled link has held up comes all at
   * once, so `burstMs` of it may be done ahead of time.
   */
  allows(now: number, everyMs: number, burstMs: number): boolean {
    if (this.#dueAt - now > burstMs) return false
    this.#dueAt = Math.max(this.#dueAt, now) + SLACK * everyMs
    return true
  }
}
