// libsamplerate-js is not used: it restarts its filter at each change of ratio, and takes 2 MB a thread.
import { flushTiny, SincFilter } from './sinc-filter.ts'

/**
 * A streaming windowed-sinc resampler that never allocates. Call `push` while `needsInput` is true, and
 * `next` while it is not. Output sample k is the input at time k / toRate.
 */
export class Resampler {
  /** Above 1 it takes input faster than the rates say. A little of that makes up for two clocks' drift. */
  speed = 1
  readonly #filter: SincFilter
  /** The last `taps` inputs, stored twice so that they can always be read in one run. */
  readonly #history: Float32Array
  #oldest = 0
  /** How far the next output lies past the middle of the history, in input samples times `toRate`. */
  #ahead = 0

  constructor(fromRate: number, toRate: number) {
    this.#filter = SincFilter.between(fromRate, toRate)
    this.#history = new Float32Array(2 * this.#filter.taps)
    this.#ahead = (this.#filter.taps / 2 + 1) * toRate
  }

  get needsInput(): boolean {
    return this.#ahead >= this.#filter.toRate
  }

  push(sample: number): void {
    const { taps, toRate } = this.#filter
    const history = this.#filter.load(this.#history)
    history[this.#oldest] = history[this.#oldest + taps] = flushTiny(sample)
    this.#oldest = (this.#oldest + 1) % taps
    this.#ahead -= toRate
  }

  next(): number {
    const filter = this.#filter
    filter.load(this.#history)
    const sample = filter.at(this.#oldest, this.#ahead / filter.toRate)
    this.#ahead += filter.fromRate * this.speed
    return sample
  }
}

/** A whole recording at another rate, with the same duration and no delay. */
export function resample(samples: Float32Array, fromRate: number, toRate: number): Float32Array {
  if (fromRate === toRate) return samples
  const resampler = new Resampler(fromRate, toRate)
  const out = new Float32Array(Math.ceil((samples.length * toRate) / fromRate))
  for (let read = 0, written = 0; written < out.length; written++) {
    while (resampler.needsInput) resampler.push(samples[read++] ?? 0)
    out[written] = resampler.next()
  }
  return out
}
