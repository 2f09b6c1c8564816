import type { CpuDemand } from '@sotto/he-wasm'
import type { MediaSupervisor } from './media/media-supervisor.ts'

const PERIOD_MS = 2000

/** Periodically reports the CPU cores that each part of the server uses. Returns a function to stop. */
export function watchCpuUsage(
  workers: readonly MediaSupervisor[],
  report: (used: CpuDemand) => void,
): () => void {
  let last = threadTimes()
  const timer = setInterval(() => {
    const now = threadTimes()
    const cores = (part: 'main' | 'mixing'): number =>
      Math.max(0, now[part] - last[part]) / (now.at - last.at)
    const media = workers.reduce((sum, worker) => sum + worker.cores, 0)
    report({ mixing: cores('mixing'), media, main: cores('main') })
    last = now
  }, PERIOD_MS)
  return () => clearInterval(timer)
}

/** This counts the threads that collect garbage and compile as mixing, but they use little. */
function threadTimes(): { at: number; main: number; mixing: number } {
  const main = millisecondsOf(process.threadCpuUsage())
  return { at: performance.now(), main, mixing: millisecondsOf(process.cpuUsage()) - main }
}

const millisecondsOf = ({ user, system }: NodeJS.CpuUsage): number => (user + system) / 1000
