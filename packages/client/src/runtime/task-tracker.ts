/** Tracks asynchronous work, so that no failure goes unnoticed and a caller can wait for all of it. */
export class TaskTracker {
  readonly #running = new Set<Promise<void>>()
  readonly #failed: (error: unknown) => void
  #last: Promise<void> = Promise.resolve()

  constructor(failed: (error: unknown) => void) {
    this.#failed = failed
  }

  track(work: Promise<void>): Promise<void> {
    const tracked = work.catch(this.#failed).finally(() => this.#running.delete(tracked))
    this.#running.add(tracked)
    return tracked
  }

  queue(step: () => Promise<void>): void {
    this.#last = this.track(this.#last.then(step))
  }

  async idle(): Promise<void> {
    while (this.#running.size > 0) await Promise.all(this.#running)
  }
}
