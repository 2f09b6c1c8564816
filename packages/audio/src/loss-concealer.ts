import { bestLag, PERIOD_MS } from './pitch.ts'

/** The repetition plays at full level, and then fades out before it turns into a buzz. */
const FULL_MS = 15
const SILENT_MS = 90

/** Conceals packet loss by repeating the last pitch period that was played. It never allocates. */
export class LossConcealer {
  readonly #perMs: number
  /** A ring of what was played, and a copy of it in order. */
  readonly #played: Float32Array
  readonly #past: Float32Array
  #at = 0
  #period = 0
  #concealed = 0

  constructor(sampleRate: number) {
    this.#perMs = sampleRate / 1000
    this.#played = new Float32Array(2 * PERIOD_MS.most * this.#perMs)
    this.#past = new Float32Array(this.#played.length)
  }

  get silent(): boolean {
    return this.#concealed >= SILENT_MS * this.#perMs
  }

  /** Returns the sample to play. `missing`, from 0 to 1, is the share of it that `real` lacks. */
  fill(real: number, missing: number): number {
    if (missing === 0) this.#concealed = 0
    const sample = missing === 0 ? real : real + missing * this.#next()
    this.#played[this.#at] = sample
    this.#at = (this.#at + 1) % this.#played.length
    return sample
  }

  #next(): number {
    if (this.#concealed === 0) this.#findPeriod()
    if (this.silent) return 0
    const past = this.#past
    const period = this.#period
    const phase = this.#concealed % period
    // The period's two ends rarely meet exactly. The step between them is spread over its first quarter.
    const step = past[past.length - 1]! - past[past.length - 1 - period]!
    const sample = past[past.length - period + phase]! + step * Math.max(0, 1 - (4 * (phase + 1)) / period)
    const ms = this.#concealed++ / this.#perMs
    return sample * Math.min(1, (SILENT_MS - ms) / (SILENT_MS - FULL_MS))
  }

  #findPeriod(): void {
    const { length } = this.#past
    for (let i = 0; i < length; i++) this.#past[i] = this.#played[(this.#at + i) % length]!
    const most = length / 2
    this.#period = -bestLag(this.#past, most, most, -most, -PERIOD_MS.least * this.#perMs)
  }
}
