import { sum } from 'simple-statistics'
import { Fuzzer, type Target } from '../testbed/fuzz/fuzzer.ts'
import { TARGETS } from '../testbed/fuzz/targets/index.ts'
import { columnsOf } from './support/records.ts'
import { heldMegabytes } from './support/resources.ts'
import { round } from './support/statistics.ts'

/** The compiler and memory pools settle during this share of a run. Memory growth is counted after it. */
const WARM_UP_SHARE = 0.1

interface TargetResult {
  inputs: number
  acceptedPercent: number
  crashes: number
  slowestMs: number
  memoryGrowthMB: number
  cpuSeconds: number
}

/** Feeds mutated inputs to every parser and to a whole client, and counts crashes, slow inputs and leaks. */
export async function run({ count, seed }: { count: number; seed: number }): Promise<object> {
  const targets: Record<string, TargetResult> = {}
  for (const target of TARGETS) {
    const inputs = Math.max(1, Math.ceil(count / (target.oneIn ?? 1)))
    targets[target.name] = await measure(target, inputs, seed)
    console.error(`${target.name}: ${JSON.stringify(targets[target.name])}`)
  }
  const all = columnsOf(Object.values(targets))
  if (sum(all.crashes) > 0) process.exitCode = 1
  return {
    seed,
    inputs: sum(all.inputs),
    crashes: sum(all.crashes),
    slowestMs: Math.max(...all.slowestMs),
    mostMemoryGrowthMB: Math.max(...all.memoryGrowthMB),
    cpuSeconds: round(sum(all.cpuSeconds)),
    targets,
  }
}

async function measure(target: Target, inputs: number, seed: number): Promise<TargetResult> {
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

/** The slowest input's time. That includes making the input, and any garbage collection meanwhile. */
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

/** CPU time, because by the wall clock a wait for a busy CPU would look like a hang. */
function cpuMs(): number {
  const { user, system } = process.threadCpuUsage()
  return (user + system) / 1000
}
