import { setTimeout as sleep } from 'node:timers/promises'
import { setFlagsFromString } from 'node:v8'
import { runInNewContext } from 'node:vm'

export function round(value: number, digits = 2): number {
  return Number(value.toFixed(digits))
}

export function spread(values: readonly number[]): { median: number; p99: number; max: number } {
  const sorted = values.toSorted((a, b) => a - b)
  const at = (share: number): number => round(sorted[Math.ceil(share * sorted.length) - 1]!)
  return { median: at(0.5), p99: at(0.99), max: at(1) }
}

export async function until(condition: () => unknown, limitMs = 30_000): Promise<void> {
  for (const start = performance.now(); !condition(); await sleep(10)) {
    if (performance.now() - start > limitMs)
      throw new Error(`Not within ${limitMs} ms: ${condition.toString()}`)
  }
}

setFlagsFromString('--expose-gc')
const collectGarbage = runInNewContext('gc') as () => void

/** What the process holds after a full collection: the JavaScript heap, buffers and WebAssembly memories. */
export function heldMegabytes(): number {
  // Dead buffers are freed in the background, and only the next collection waits for that.
  collectGarbage()
  collectGarbage()
  const { heapUsed, external } = process.memoryUsage()
  return round((heapUsed + external) / 1e6)
}
