/** Each value that it yields is a condition, and it goes on once that holds. */
export type Steps = AsyncGenerator<() => unknown, void>

/** Runs one party's steps, which read like the protocol itself. No promise is left pending while it waits for others. */
export class StepRunner {
  readonly #steps: Steps
  #ready: () => unknown = () => true
  #running = Promise.resolve()

  constructor(steps: Steps) {
    this.#steps = steps
  }

  /** Call after anything that a condition may depend on. */
  advance(): Promise<void> {
    return (this.#running = this.#running.then(async () => {
      while (this.#ready()) {
        const next = await this.#steps.next()
        this.#ready = next.done ? () => false : next.value
      }
    }))
  }
}
