import { WindowedMinimum } from '@sotto/audio'

/** A wait counts if five of the last eight seconds had one as long. A page or a program that starts is over sooner. */
const HISTORY = { periodMs: 1000, periods: 8, dips: 4 }
/** An idle machine's scheduler makes a thread wait less than this. */
const BUSY_WAIT_MS = 10
const MOST_HEADROOM_MS = 60
/** Coarse steps keep a device's small, changing delays out of what the server can see. */
const STEP_MS = 10
/** It falls by a step in this many periods, which the jitter buffer can follow by drift, with no cut. */
const PERIODS_PER_FALL = 4

/**
 * Tells a busy processor from a bad link, by how long the microphone's blocks wait for the sender's thread. Loss
 * and delay on the network do not lengthen that wait.
 */
export class ProcessorLoad {
  /** How much more the buffers should hold, before a longer wait than any so far loses sound. */
  headroomMs = 0
  /** Negated, to find the longest. */
  readonly #waits = new WindowedMinimum(HISTORY.periods, HISTORY.dips)
  #periodMs = 0
  #periodsAbove = 0

  constructor() {
    // Until it is known to be busy, it counts as idle.
    for (let i = 0; i < HISTORY.periods; i++) {
      this.#waits.add(0)
      this.#waits.nextPeriod()
    }
  }

  get busy(): boolean {
    return this.headroomMs > 0
  }

  observe(waitMs: number, blockMs: number): void {
    this.#waits.add(-waitMs)
    this.#periodMs += blockMs
    if (this.#periodMs < HISTORY.periodMs) return
    const longestMs = -this.#waits.level
    const wantedMs =
      longestMs < BUSY_WAIT_MS ? 0 : Math.min(MOST_HEADROOM_MS, STEP_MS * Math.ceil(longestMs / STEP_MS))
    this.#periodsAbove = wantedMs < this.headroomMs ? this.#periodsAbove + 1 : 0
    if (this.#periodsAbove === 0) this.headroomMs = wantedMs
    else if (this.#periodsAbove % PERIODS_PER_FALL === 0) this.headroomMs -= STEP_MS
    this.#periodMs = 0
    this.#waits.nextPeriod()
  }
}
