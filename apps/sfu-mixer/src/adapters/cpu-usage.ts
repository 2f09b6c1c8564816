import type { CpuDemand } from '@sotto/he-wasm'

const PERIOD_MS = 2000

/** Periodically reports the CPU cores that each part of the server uses. Returns a function to stop. */
export function watchCpuUsage(
  mediaCpuMs: () => Promise<number>,
  report: (used: CpuDemand) => void,
): () => void {
  let last: (CpuDemand & { at: number }) | undefined
  async function sample(): Promise<void> {
    const media = await mediaCpuMs()
    const main = millisecondsOf(process.threadCpuUsage())
    // This counts the threads that collect garbage and compile as mixing, but they use little.
    const now = { at: performance.now(), media, main, mixing: millisecondsOf(process.cpuUsage()) - main }
    const before = last ?? now
    const cores = (part: keyof CpuDemand): number =>
      Math.max(0, now[part] - before[part]) / (now.at - before.at)
    if (last) report({ mixing: cores('mixing'), media: cores('media'), main: cores('main') })
    last = now
  }
  const timer = setInterval(() => void sample(), PERIOD_MS)
  return () => clearInterval(timer)
}

const millisecondsOf = ({ user, system }: NodeJS.CpuUsage): number => (user + system) / 1000
