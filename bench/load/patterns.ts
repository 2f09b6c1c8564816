// Everyone says one frame of their own. It starts with a roll on which only their bit is set, and goes on with noise.
// So a mix names who is in it, and every other sample must then be exactly their sum.
import { Random } from '../../testbed/random.ts'

const BITS = 8
/** The roll has room for this many people. */
export const MOST_PEOPLE = 1024
const ROLL = MOST_PEOPLE / BITS

export function writePattern(samples: Int16Array, person: number): void {
  const random = new Random(person)
  samples.fill(0, 0, ROLL)
  samples[Math.floor(person / BITS)] = 1 << (person % BITS)
  for (let i = ROLL; i < samples.length; i++) samples[i] = random.below(400) - 200
}

/** Checks the mixes of one listener. */
export class MixVerifier {
  readonly #patterns: Map<number, Int16Array>
  readonly #whole: Int32Array

  /** `audible` are those whom the listener should hear. */
  constructor(audible: readonly number[], length: number) {
    this.#patterns = new Map(audible.map((person) => [person, new Int16Array(length)]))
    this.#whole = new Int32Array(length)
    for (const [person, pattern] of this.#patterns) {
      writePattern(pattern, person)
      pattern.forEach((sample, i) => (this.#whole[i]! += sample))
    }
  }

  /** How many voices came too late to be in the mix. Nothing if it is no sum of audible voices. */
  missingFrom(mix: Int32Array): number | undefined {
    const missing = [...this.#patterns].filter(
      ([person]) => !((mix[Math.floor(person / BITS)]! >> (person % BITS)) & 1),
    )
    const exact = mix.every(
      (sample, i) => missing.reduce((sum, [, voice]) => sum + voice[i]!, sample) === this.#whole[i],
    )
    return exact ? missing.length : undefined
  }
}
