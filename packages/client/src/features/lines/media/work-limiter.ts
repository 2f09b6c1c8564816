/** An honest server's clock may run a little faster than this client's. */
const SLACK = 0.9

/** Limits the work that a server can ask of this client to the rate at which an honest server would ask. */
export class WorkLimiter {
  #dueAt = -Infinity

  /**
   * Whether to do a piece of work that is normally due once in `everyMs`. After a stall the delayed requests
   * arrive together, so up to `burstMs` of them are allowed at once.
   */
  allows(now: number, everyMs: number, burstMs: number): boolean {
    if (this.#dueAt - now > burstMs) return false
    this.#dueAt = Math.max(this.#dueAt, now) + SLACK * everyMs
    return true
  }
}
