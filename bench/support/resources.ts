// Measures CPU time and memory.
import { existsSync, readFileSync } from 'node:fs'
import { setFlagsFromString } from 'node:v8'
import { runInNewContext } from 'node:vm'
import { round } from './statistics.ts'

/** Linux's steal time: how long a virtual machine's host has withheld its CPU cores. It spoils real-time runs. */
export function stolenMs(): number {
  return existsSync('/proc/stat') ? 10 * Number(readFileSync('/proc/stat', 'utf8').split(/ +/)[8]) : 0
}

/** Gives the work's result and the CPU time that it took, which leaves out time spent on other processes. */
export function timeOnCpu<T>(work: () => T): [result: T, ms: number] {
  const before = process.cpuUsage()
  const result = work()
  const { user, system } = process.cpuUsage(before)
  return [result, (user + system) / 1000]
}

/**
 * Starts to measure a process or a thread, named by its path under Linux's /proc. The returned function gives
 * the number of CPU cores that it has used since, on average.
 */
export function startCpuMeter(task: string | number): () => number {
  const cpuMs = (): number => {
    const [user, system] = readFileSync(`/proc/${task}/stat`, 'utf8').split(') ')[1]!.split(' ').slice(11)
    return 10 * (Number(user) + Number(system))
  }
  const [before, start] = [cpuMs(), performance.now()]
  return () => (cpuMs() - before) / (performance.now() - start)
}

setFlagsFromString('--expose-gc')
const collectGarbage = runInNewContext('gc') as () => void

/** The JavaScript heap, buffers and WebAssembly memories of this process, after a full garbage collection. */
export function heldMegabytes(): number {
  // Dead buffers are freed in the background, and only the next collection waits for that.
  collectGarbage()
  collectGarbage()
  const { heapUsed, external } = process.memoryUsage()
  return round((heapUsed + external) / 1e6)
}
