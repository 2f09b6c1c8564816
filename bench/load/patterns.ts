// Each person sends the same frame over and over. It starts with a bitmap in which only their own bit is set,
// and goes on with noise. So a mix says who is in it, and each of its samples must be exactly their sum.
import { Random } from '../../testbed/random.ts'

const BITS_PER_SAMPLE = 8
/** The bitmap has room for this many people. */
export const MAX_PEOPLE = 1024
const BITMAP_SAMPLES = MAX_PEOPLE / BITS_PER_SAMPLE

export function writePattern(samples: Int16Array, person: number): void {
  const random = new Random(person)
  samples.fill(0, 0, BITMAP_SAMPLES)
  samples[Math.floor(person / BITS_PER_SAMPLE)] = 1 << (person % BITS_PER_SAMPLE)
  for (let i = BITMAP_SAMPLES; i < samples.length; i++) samples[i] = random.below(400) - 200
}

/** Checks that each of one listener's mixes is an exact sum of voices that they may hear. */
export class MixVerifier {
  readonly #patterns: Map<number, Int16Array>
  readonly #expectedMix: Int32Array

  /** `audible` are those whom the listener should hear. */
  constructor(audible: readonly number[], length: number) {
    this.#patterns = new Map(audible.map((person) => [person, new Int16Array(length)]))
    this.#expectedMix = new Int32Array(length)
    for (const [person, pattern] of this.#patterns) {
      writePattern(pattern, person)
      pattern.forEach((sample, i) => (this.#expectedMix[i]! += sample))
    }
  }

  /** How many voices came too late to be in the mix. Undefined if it is not a sum of audible voices. */
  missingFrom(mix: Int32Array): number | undefined {
    const missing = [...this.#patterns].filter(
      ([person]) => !((mix[Math.floor(person / BITS_PER_SAMPLE)]! >> (person % BITS_PER_SAMPLE)) & 1),
    )
    const exact = mix.every(
      (sample, i) => missing.reduce((sum, [, voice]) => sum + voice[i]!, sample) === this.#expectedMix[i],
    )
    return exact ? missing.length : undefined
  }
}
