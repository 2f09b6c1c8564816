import { inspect } from 'node:util'
import { Random } from '../random.ts'

/** A parser, with whatever it keeps from one input to the next. */
export interface Harness<Input> {
  next(): Input | Promise<Input>
  /** Gives whether the input was accepted. */
  feed(input: Input): boolean | Promise<boolean>
}

export interface Target {
  name: string
  /** The one type of error that it is documented to throw. Any other is a crash. */
  refusal?: new (...args: never[]) => Error
  /** It has no way to refuse an input. */
  acceptsAll?: boolean
  /** Expensive arithmetic behind a parser gets one input for every so many that a parser gets. */
  oneIn?: number
  open(random: Random): Harness<unknown>
}

/** Ties `feed` to what `next` gives, so that targets of any input can share a list. */
export function harness<Input>(parser: Harness<Input>): Harness<unknown> {
  return parser
}

/** Feeds one target. A seed repeats its mutations, though nonces and encryptions are fresh in each run. */
export class Fuzzer {
  inputs = 0
  accepted = 0
  crashes = 0
  firstCrash: string | undefined
  readonly #refusal: Target['refusal']
  readonly #harness: Harness<unknown>

  constructor(target: Target, seed: number) {
    this.#refusal = target.refusal
    this.#harness = target.open(new Random(seed))
  }

  async step(): Promise<void> {
    const input = await this.#harness.next()
    this.inputs++
    try {
      if (await this.#harness.feed(input)) this.accepted++
    } catch (error) {
      if (this.#refusal && error instanceof this.#refusal) return
      this.crashes++
      this.firstCrash ??= `Input ${this.inputs}: ${inspect(input, { depth: 5 })}\n${inspect(error)}`
    }
  }
}
