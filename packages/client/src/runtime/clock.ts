import type { Platform } from '../platform.ts'

/** Smaller differences between the two clocks come from drift. */
const JUMP_MS = 1000

/**
 * Gives a clock that never goes back, and that also counts the time for which the device has slept. A steady clock can
 * stand still then, and the date cannot.
 */
export function sleepAwareClock(platform: Pick<Platform, 'now' | 'date'>): () => number {
  let lastGap = platform.date() - platform.now()
  let sleptMs = 0
  return () => {
    const now = platform.now()
    const gap = platform.date() - now
    if (gap - lastGap > JUMP_MS) sleptMs += gap - lastGap
    lastGap = gap
    return now + sleptMs
  }
}
