/** Smaller differences between the two clocks are drift. */
const MIN_SLEEP_MS = 1000

export interface TimeSource {
  /** Milliseconds on a monotonic clock. It may stand still while the device sleeps, so never store its values. */
  now: () => number
  /** Milliseconds since 1970, by the calendar. */
  date: () => number
  /** Returns a function that cancels the timer. Hidden tabs slow timers down, so no sound uses one. */
  after: (ms: number, callback: () => void) => () => void
}

export const realTime: TimeSource = {
  now: () => performance.timeOrigin + performance.now(),
  date: () => Date.now(),
  after(ms, callback) {
    const timer = setTimeout(callback, ms)
    return () => clearTimeout(timer)
  },
}

/** A clock that never goes back and also counts the device's sleep, during which `now` may stand still. */
export function sleepAwareClock(time: TimeSource): () => number {
  let lastGap = time.date() - time.now()
  let sleptMs = 0
  return () => {
    const now = time.now()
    const gap = time.date() - now
    if (gap - lastGap > MIN_SLEEP_MS) sleptMs += gap - lastGap
    lastGap = gap
    return now + sleptMs
  }
}
