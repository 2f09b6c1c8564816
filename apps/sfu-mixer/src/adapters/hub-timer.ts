import type { Hub } from '../core/index.ts'

/** Calls `Hub.advance` at each of the hub's deadlines. */
export class HubTimer {
  readonly #hub: Hub
  #timer: NodeJS.Timeout | undefined
  #wakesAt = Infinity

  constructor(hub: Hub) {
    this.#hub = hub
  }

  /** Call this whenever the hub's deadline may have become earlier. */
  reschedule(): void {
    const { deadline } = this.#hub
    if (deadline >= this.#wakesAt) return
    clearTimeout(this.#timer)
    this.#wakesAt = deadline
    // I/O runs between timers and immediates, so frames that have already arrived still make this tick.
    this.#timer = setTimeout(
      () => setImmediate(() => this.#wake()),
      Math.max(0, Math.ceil(deadline - performance.now())),
    )
  }

  stop(): void {
    this.#wakesAt = -Infinity
    clearTimeout(this.#timer)
  }

  #wake(): void {
    if (this.#wakesAt === -Infinity) return
    this.#wakesAt = Infinity
    this.#hub.advance(performance.now())
    this.reschedule()
  }
}
