import { setTimeout as sleep } from 'node:timers/promises'

/** Waits until the condition holds, and throws if it does not within the limit. */
export async function until(condition: () => unknown, limitMs = 30_000): Promise<void> {
  for (const start = performance.now(); !condition(); await sleep(10)) {
    if (performance.now() - start > limitMs)
      throw new Error(`Not within ${limitMs} ms: ${condition.toString()}`)
  }
}
