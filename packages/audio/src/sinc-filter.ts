import { KERNEL } from '../dist/kernel.ts'

/** The filter's half length and its table's resolution, both in samples of the lower rate. */
const HALF_WIDTH = 40
const PHASES = 256
/** About 85 dB of rejection. */
const KAISER_BETA = 8.5
/** As a share of the lower rate's Nyquist frequency. The passband ends at 0.87, the stopband starts at 1.01. */
const CUTOFF = 0.94

const PAGE_BYTES = 65_536
const FLOAT_BYTES = 4

type Kernel = { filter: (history: number, row: number, bytes: number, fraction: number) => number }

/** A polyphase low-pass filter between two rates, with a Kaiser-windowed sinc for each phase. */
export class SincFilter {
  static #latest: SincFilter | undefined
  readonly fromRate: number
  readonly toRate: number
  readonly taps: number
  readonly #phases: number
  readonly #filter: Kernel['filter']
  /** The start of the kernel's memory. The table follows it. */
  readonly #history: Float32Array
  #loaded: Float32Array | undefined

  /** Resamplers share a filter. Its table takes milliseconds to make, and a page has room for few memories. */
  static between(fromRate: number, toRate: number): SincFilter {
    if (this.#latest?.fromRate !== fromRate || this.#latest.toRate !== toRate)
      this.#latest = new SincFilter(fromRate, toRate)
    return this.#latest
  }

  private constructor(fromRate: number, toRate: number) {
    const stretch = Math.max(1, fromRate / toRate)
    const cutoff = fromRate === toRate ? 1 : CUTOFF / stretch
    const taps = 4 * Math.ceil((HALF_WIDTH * stretch) / 2)
    const phases = Math.ceil(PHASES / stretch)
    const table = Float32Array.from({ length: (phases + 1) * taps }, (_, i) => {
      const distance = (i % taps) - (taps / 2 - 1) - Math.floor(i / taps) / phases
      return flushTiny(cutoff * sinc(cutoff * distance) * kaiser(distance / (taps / 2)))
    })
    const initial = Math.ceil((FLOAT_BYTES * (2 * taps + table.length)) / PAGE_BYTES)
    const memory = new WebAssembly.Memory({ initial })
    const { exports } = new WebAssembly.Instance(new WebAssembly.Module(KERNEL), { env: { memory } })
    new Float32Array(memory.buffer).set(table, 2 * taps)
    this.fromRate = fromRate
    this.toRate = toRate
    this.taps = taps
    this.#phases = phases
    this.#filter = (exports as Kernel).filter
    this.#history = new Float32Array(memory.buffer, 0, 2 * taps)
  }

  /** Makes `history` the one that is filtered, and returns the array to use in its place until another is loaded. */
  load(history: Float32Array): Float32Array {
    if (history !== this.#loaded) {
      this.#loaded?.set(this.#history)
      this.#history.set((this.#loaded = history))
    }
    return this.#history
  }

  /** The signal at `fraction` of a sample past the middle of the `taps` samples that start at `from`. */
  at(from: number, fraction: number): number {
    const phase = fraction * this.#phases
    const row = Math.floor(phase)
    const rowBytes = FLOAT_BYTES * this.taps
    return this.#filter(FLOAT_BYTES * from, (2 + row) * rowBytes, rowBytes, phase - row)
  }
}

/** Rounds to a multiple of 2⁻⁵². Products of smaller numbers could be denormal, and make silence slower than speech. */
export const flushTiny = (value: number): number => value + 1 - 1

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
