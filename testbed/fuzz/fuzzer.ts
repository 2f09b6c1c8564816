import { inspect } from 'node:util'
import { Random } from '../random.ts'

/** Makes inputs and feeds them to the code under test, which may keep state from one input to the next. */
export interface Harness<Input> {
  next(): Input | Promise<Input>
  /** Returns whether the input was accepted. */
  feed(input: Input): boolean | Promise<boolean>
}

export interface Target {
  /** A key in the JSON of `bench fuzz`. Results are compared by it, so it stays when the code is renamed. */
  name: string
  /** The one type of error that the code is documented to throw. Any other counts as a crash. */
  refusal?: new (...args: never[]) => Error
  /** Set if the code has no way to refuse an input. */
  acceptsAll?: boolean
  /** An expensive target gets only one input for every `oneIn` that a cheap target gets. */
  oneIn?: number
  open(random: Random): Harness<unknown>
}

/** Checks that `feed` takes what `next` returns, and hides that type so that all targets fit one list. */
export function harness<Input>(parser: Harness<Input>): Harness<unknown> {
  return parser
}

/** A target that needs no state of its own. */
export function stateless<Input>(
  target: Omit<Target, 'open'> & { next: (random: Random) => Input; feed: Harness<Input>['feed'] },
): Target {
  return { ...target, open: (random) => harness({ next: () => target.next(random), feed: target.feed }) }
}

/** Feeds one target, and counts its crashes. A seed repeats the mutations, but not the nonces. */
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
