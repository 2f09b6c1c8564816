// libsamplerate-js is not used: it restarts its filter at each change of ratio, and takes 2 MB a thread.

/** The filter's half length and its table's resolution, both in samples of the lower rate. */
const HALF_WIDTH = 40
const PHASES = 256
/** About 85 dB of rejection. */
const KAISER_BETA = 8.5
/** As a share of the lower rate's Nyquist frequency. The passband ends at 0.87, the stopband starts at 1.01. */
const CUTOFF = 0.94

/** A table takes milliseconds to make, and each reconnection asks for the same one. */
let lastTable: { rates: string; table: Float32Array } | undefined

/**
 * A streaming windowed-sinc resampler that never allocates. Call `push` while `needsInput` is true, and
 * `next` while it is not. Output sample k is the input at time k / toRate.
 */
export class Resampler {
  /** Above 1 it takes input faster than the rates say. A little of that makes up for two clocks' drift. */
  speed = 1
  readonly #fromRate: number
  readonly #toRate: number
  readonly #taps: number
  readonly #phases: number
  readonly #table: Float32Array
  /** The last `taps` inputs, stored twice so that they can always be read in one run. */
  readonly #history: Float32Array
  /** V8 would allocate a number that `#filter` returned. */
  readonly #output = new Float64Array(1)
  #oldest = 0
  /** How far the next output lies past the middle of the history, in input samples times `toRate`. */
  #ahead: number

  constructor(fromRate: number, toRate: number) {
    const stretch = Math.max(1, fromRate / toRate)
    const half = Math.ceil(HALF_WIDTH * stretch)
    const cutoff = fromRate === toRate ? 1 : CUTOFF / stretch
    this.#fromRate = fromRate
    this.#toRate = toRate
    this.#taps = 2 * half
    this.#phases = Math.ceil(PHASES / stretch)
    const rates = `${fromRate} ${toRate}`
    if (lastTable?.rates !== rates) {
      const table = Float32Array.from({ length: (this.#phases + 1) * this.#taps }, (_, i) => {
        const distance = (i % this.#taps) - (half - 1) - Math.floor(i / this.#taps) / this.#phases
        return cutoff * sinc(cutoff * distance) * kaiser(distance / half)
      })
      lastTable = { rates, table }
    }
    this.#table = lastTable.table
    this.#history = new Float32Array(2 * this.#taps)
    this.#ahead = (half + 1) * toRate
  }

  get needsInput(): boolean {
    return this.#ahead >= this.#toRate
  }

  push(sample: number): void {
    this.#history[this.#oldest] = this.#history[this.#oldest + this.#taps] = sample
    this.#oldest = (this.#oldest + 1) % this.#taps
    this.#ahead -= this.#toRate
  }

  next(): number {
    // Between equal rates that have not drifted, the filter is only a delay.
    if (this.#fromRate === this.#toRate && this.#ahead === 0)
      this.#output[0] = this.#history[this.#oldest + this.#taps / 2 - 1]!
    else this.#filter()
    this.#ahead += this.#fromRate * this.speed
    return this.#output[0]!
  }

  #filter(): void {
    const taps = this.#taps
    const phase = (this.#ahead / this.#toRate) * this.#phases
    const start = Math.floor(phase) * taps
    const history = this.#history
    const table = this.#table
    let before = 0
    let after = 0
    for (let at = this.#oldest, end = at + taps, i = start | 0; at < end; at += 2, i += 2) {
      const even = history[at]!
      const odd = history[at + 1]!
      before += even * table[i]! + odd * table[i + 1]!
      after += even * table[i + taps]! + odd * table[i + taps + 1]!
    }
    this.#output[0] = before + (after - before) * (phase % 1)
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

function sinc(x: number): number {
  return x === 0 ? 1 : Math.sin(Math.PI * x) / (Math.PI * x)
}

function kaiser(x: number): number {
  return bessel(KAISER_BETA * Math.sqrt(Math.max(0, 1 - x * x))) / bessel(KAISER_BETA)
}

/** The modified Bessel function I₀, by its series. */
function bessel(x: number): number {
  let sum = 1
  for (let k = 1, term = 1; term > 1e-12 * sum; k++) sum += term *= (x / (2 * k)) ** 2
  return sum
}
