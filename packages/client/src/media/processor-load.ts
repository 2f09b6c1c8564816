import { WindowedMinimum } from '@sotto/audio'

/** Waits are remembered for twenty seconds. Two seconds are ignored, as one stall can span two. */
const HISTORY = { periodMs: 1000, periods: 20, dips: 2 }
/** An idle machine's scheduler makes a thread wait less than this. */
const BUSY_WAIT_MS = 10
const MOST_HEADROOM_MS = 60
/** Coarse steps keep a device's small, changing delays out of what the server can see. */
const STEP_MS = 10

/**
 * Tells a busy processor from a bad link, by how long the microphone's blocks wait for the sender's thread. The
 * network has no part in that wait.
 */
export class ProcessorLoad {
  /** How much more the buffers should hold, before a longer wait than any so far loses sound. */
  headroomMs = 0
  /** Negated, to find the longest. */
  readonly #waits = new WindowedMinimum(HISTORY.periods, HISTORY.dips)
  #periodMs = 0

  constructor() {
    // The slow start of a page is no sign of what follows.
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
    this.headroomMs =
      longestMs < BUSY_WAIT_MS ? 0 : Math.min(MOST_HEADROOM_MS, STEP_MS * Math.ceil(longestMs / STEP_MS))
    this.#periodMs = 0
    this.#waits.nextPeriod()
  }
}
