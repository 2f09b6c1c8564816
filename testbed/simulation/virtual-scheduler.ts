interface Event {
  at: number
  run(): void | Promise<void>
}

/** Runs events in virtual time. Events of the same instant run in the order in which they were scheduled. */
export class VirtualScheduler {
  now = 0
  readonly #events: Event[] = []

  at(at: number, run: Event['run']): () => void {
    const event = { at: Math.max(at, this.now), run }
    this.#events.splice(this.#events.findLastIndex((other) => other.at <= event.at) + 1, 0, event)
    return () => void (event.run = () => {})
  }

  after(ms: number, run: Event['run']): () => void {
    return this.at(this.now + ms, run)
  }

  every(ms: number, run: () => void): () => void {
    const step = (): void => {
      cancel = this.after(ms, step)
      run()
    }
    let cancel = this.after(ms, step)
    return () => cancel()
  }

  async run(ms: number): Promise<void> {
    const end = this.now + ms
    while (this.#events[0] && this.#events[0].at <= end) {
      const event = this.#events.shift()!
      this.now = event.at
      await event.run()
    }
    this.now = end
  }
}
