import type { CpuDemand } from '@sotto/he-wasm'
import type { MediaSupervisor } from './media/media-supervisor.ts'

const PERIOD_MS = 2000

/** Periodically reports the CPU cores that each part of the server uses. Returns a function to stop. */
export function watchCpuUsage(
  workers: readonly MediaSupervisor[],
  report: (used: CpuDemand) => void,
): () => void {
  let last: (CpuDemand & { at: number }) | undefined
  async function sample(): Promise<void> {
    const workerMs = await Promise.all(workers.map((worker) => worker.cpuMs()))
    const media = workerMs.reduce((sum, ms) => sum + ms, 0)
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
