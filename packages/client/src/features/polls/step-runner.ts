/** A protocol as a generator. It yields a condition, and is resumed once that holds. */
export type Steps<Result = void> = AsyncGenerator<() => unknown, Result>

/** Waits until `get` gives a value, and returns it. */
export async function* until<T>(get: () => T | undefined | false): Steps<T> {
  let value: T | undefined | false
  yield () => (value = get())
  return value as T
}

/** Runs one party's steps of a protocol. No promise is left pending while it waits for other parties. */
export class StepRunner {
  readonly #steps: Steps
  #ready: () => unknown = () => true
  working = false

  constructor(steps: Steps) {
    this.#steps = steps
  }

  /** Call after any change that a condition may depend on. Resolves with whether this call took any step. */
  async advance(): Promise<boolean> {
    if (this.working || !this.#ready()) return false
    this.working = true
    do {
      const next = await this.#steps.next()
      this.#ready = next.done ? () => false : next.value
    } while (this.#ready())
    this.working = false
    return true
  }
}
