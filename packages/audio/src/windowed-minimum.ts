/** A sliding minimum that ignores the `dips` lowest periods, so a burst counts only once. It never allocates. */
export class WindowedMinimum {
  /** A ring. A period with no value holds infinity. */
  readonly #lowest: Float64Array
  readonly #sorted: Float64Array
  readonly #dips: number
  #period = 0

  constructor(periods: number, dips: number) {
    this.#lowest = new Float64Array(periods).fill(Infinity)
    this.#sorted = new Float64Array(periods)
    this.#dips = dips
  }

  /** Infinite until there is a value. With few periods seen, fewer dips are left out. */
  get level(): number {
    this.#sorted.set(this.#lowest)
    const seen = this.#sorted.sort().indexOf(Infinity)
    return this.#sorted[seen < 0 ? this.#dips : Math.min(this.#dips, seen >> 1)]!
  }

  add(value: number): void {
    this.#lowest[this.#period] = Math.min(this.#lowest[this.#period]!, value)
  }

  nextPeriod(): void {
    this.#period = (this.#period + 1) % this.#lowest.length
    this.#lowest[this.#period] = Infinity
  }

  /** As if every value had been so much higher. */
  raise(by: number): void {
    for (let i = 0; i < this.#lowest.length; i++) this.#lowest[i]! += by
  }

  clear(): void {
    this.#lowest.fill(Infinity)
  }
}
