/** A protocol as a generator. It yields a condition, and is resumed once that holds. */
export type Steps<Result = void> = AsyncGenerator<() => unknown, Result>

/** Runs one party's steps of a protocol. No promise is left pending while it waits for other parties. */
export class StepRunner {
  readonly #steps: Steps
  #ready: () => unknown = () => true
  #running = Promise.resolve()

  constructor(steps: Steps) {
    this.#steps = steps
  }

  /** Call after any change that a condition may depend on. */
  advance(): Promise<void> {
    return (this.#running = this.#running.then(async () => {
      while (this.#ready()) {
        const next = await this.#steps.next()
        this.#ready = next.done ? () => false : next.value
      }
    }))
  }
}
