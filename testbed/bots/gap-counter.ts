/** Counts the ticks in which one listener should have heard one voice, and those in which it was missing. */
export class GapCounter {
  #first: number | undefined
  #last = 0
  #present = 0

  get frames(): number {
    return this.#first === undefined ? 0 : this.#last - this.#first + 1
  }

  get lost(): number {
    return this.frames - this.#present
  }

  add(tick: number, present: boolean): void {
    this.#first = Math.min(tick, this.#first ?? tick)
    this.#last = Math.max(tick, this.#last)
    this.#present += Number(present)
  }
}
