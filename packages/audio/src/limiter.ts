const LOOK_AHEAD_MS = 1
const RELEASE_MS = 150

/** Keeps a signal within a ceiling by easing the gain down before each peak. Output lags by `delay` samples. */
export class Limiter {
  readonly delay: number
  readonly #ceiling: number
  readonly #release: number
  readonly #samples: Float32Array
  readonly #gains: Float64Array
  #at = 0
  #gain = 1

  constructor(sampleRate: number, ceiling: number) {
    this.delay = Math.round((sampleRate * LOOK_AHEAD_MS) / 1000)
    this.#ceiling = ceiling
    this.#release = 1000 / (sampleRate * RELEASE_MS)
    this.#samples = new Float32Array(this.delay + 1)
    this.#gains = new Float64Array(this.delay + 1).fill(1)
  }

  /** Works in place. */
  process(block: Float32Array | Float64Array): void {
    const size = this.#samples.length
    for (let at = 0; at < block.length; at++) {
      this.#samples[this.#at] = block[at]!
      let peak = 0
      for (let i = 0; i < size; i++) peak = Math.max(peak, Math.abs(this.#samples[i]!))
      this.#gain = Math.min(this.#ceiling / Math.max(this.#ceiling, peak), this.#gain * (1 + this.#release))
      this.#gains[this.#at] = this.#gain

      // Each gain was computed with the oldest sample in its window, so their mean is low enough for it.
      let total = 0
      for (let i = 0; i < size; i++) total += this.#gains[i]!
      this.#at = (this.#at + 1) % size
      block[at] = (this.#samples[this.#at]! * total) / size
    }
  }
}
