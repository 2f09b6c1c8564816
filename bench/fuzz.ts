import { Fuzzer, type Target } from '../testbed/fuzz/fuzzer.ts'
import { TARGETS } from '../testbed/fuzz/targets/index.ts'
import { heldMegabytes } from './support/resources.ts'
import { round } from './support/statistics.ts'

/** Compiled code and pools settle in this share of a run. Growth is counted from there. */
const WARM_UP_SHARE = 0.1

interface Figures {
  inputs: number
  acceptedPercent: number
  crashes: number
  slowestMs: number
  memoryGrowthMB: number
  cpuSeconds: number
}

export async function run({ count, seed }: { count: number; seed: number }): Promise<object> {
  const targets: Record<string, Figures> = {}
  for (const target of TARGETS) {
    const figures = (targets[target.name] = await measure(
      target,
      Math.max(1, Math.ceil(count / (target.oneIn ?? 1))),
      seed,
    ))
    console.error(`${target.name}: ${JSON.stringify(figures)}`)
  }
  const all = (figure: keyof Figures): number[] => Object.values(targets).map((figures) => figures[figure])
  const total = (figure: keyof Figures): number => round(all(figure).reduce((sum, value) => sum + value))
  if (total('crashes') > 0) process.exitCode = 1
  return {
    seed,
    inputs: total('inputs'),
    crashes: total('crashes'),
    slowestMs: Math.max(...all('slowestMs')),
    mostMemoryGrowthMB: Math.max(...all('memoryGrowthMB')),
    cpuSeconds: total('cpuSeconds'),
    targets,
  }
}

async function measure(target: Target, inputs: number, seed: number): Promise<Figures> {
  const fuzzer = new Fuzzer(target, seed)
  const start = cpuMs()
  const slowestEarly = await slowestUpTo(fuzzer, WARM_UP_SHARE * inputs)
  const warmMB = heldMegabytes()
  const slowestLate = await slowestUpTo(fuzzer, inputs)
  const memoryGrowthMB = round(heldMegabytes() - warmMB)
  if (fuzzer.firstCrash) console.error(fuzzer.firstCrash)
  return {
    inputs: fuzzer.inputs,
    acceptedPercent: round((100 * fuzzer.accepted) / fuzzer.inputs, 1),
    crashes: fuzzer.crashes,
    slowestMs: round(Math.max(slowestEarly, slowestLate), 0),
    memoryGrowthMB,
    cpuSeconds: round((cpuMs() - start) / 1000, 1),
  }
}

/** The time includes making the input, and any collection of garbage that fell on it. */
async function slowestUpTo(fuzzer: Fuzzer, inputs: number): Promise<number> {
  let slowest = 0
  for (let before = cpuMs(); fuzzer.inputs < inputs;) {
    await fuzzer.step()
    const after = cpuMs()
    slowest = Math.max(slowest, after - before)
    before = after
  }
  return slowest
}

/** Not the wall clock, by which waiting for a busy processor would pass for a hang. */
function cpuMs(): number {
  const { user, system } = process.threadCpuUsage()
  return (user + system) / 1000
}
