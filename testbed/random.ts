import { uniformInt } from 'pure-rand/distribution/uniformInt'
import { xoroshiro128plus } from 'pure-rand/generator/xoroshiro128plus'
import type { JumpableRandomGenerator } from 'pure-rand/types/JumpableRandomGenerator'

/** A seeded random generator, so that a failing run can be repeated. */
export class Random {
  readonly #generator: JumpableRandomGenerator

  constructor(seed: number) {
    this.#generator = xoroshiro128plus(seed)
    // Without the jump, consecutive seeds would start with similar numbers.
    this.#generator.jump()
  }

  below(bound: number): number {
    return uniformInt(this.#generator, 0, Math.max(0, bound - 1))
  }

  /** Both ends are included. */
  between(least: number, most: number): number {
    return least + this.below(most - least + 1)
  }

  chance(share: number): boolean {
    return this.below(1000) < 1000 * share
  }

  oneIn(times: number): boolean {
    return this.below(times) === 0
  }

  pick<T>(choices: readonly T[]): T {
    return choices[this.below(choices.length)]!
  }

  /** From 1 to 2^bits, with each order of magnitude about as likely as the next. */
  size(bits: number): number {
    return 1 + this.below(2 ** this.below(bits + 1))
  }

  bytes(length: number): Uint8Array {
    const bytes = new Uint8Array(length)
    for (let i = 0; i < length; i++) bytes[i] = this.#generator.next() >>> 24
    return bytes
  }
}

/** Repeats each item `weight` times, so that `Random.pick` draws the items in proportion to their weights. */
export function deckOf<Item extends { weight: number }>(items: readonly Item[]): Item[] {
  return items.flatMap((item) => Array<Item>(item.weight).fill(item))
}
