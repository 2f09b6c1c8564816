import type { Hub } from '../core/index.ts'

/** Wakes the hub at its deadlines. */
export class HubTimer {
  readonly #hub: Hub
  #timer: NodeJS.Timeout | undefined
  #wakesAt = Infinity

  constructor(hub: Hub) {
    this.#hub = hub
  }

  /** Call when the hub may have an earlier deadline. */
  reschedule(): void {
    const { deadline } = this.#hub
    if (deadline >= this.#wakesAt) return
    clearTimeout(this.#timer)
    this.#wakesAt = deadline
    // Frames that are already at the door get in first, since I/O runs between timers and immediates.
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
