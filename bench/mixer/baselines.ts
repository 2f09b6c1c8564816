import { loadEvaluators } from '@sotto/he-wasm/mixer'
import { loadReferenceEvaluators } from '@sotto/he-wasm/testing'
import { DEFAULT_SETTINGS, type Settings, roomSlotsFor, SUITES, withSuite } from '@sotto/protocol'
import { median, round } from '../support/statistics.ts'
import { MixerHarness, timeTicks } from './mixer-harness.ts'

const PEOPLE = 32
/** Enough people to tell which of the classic suites is the fastest. */
const FEW_PEOPLE = 5
const ROUNDS = 5
const KERNEL_TICKS_A_ROUND = 20

export interface Baselines {
  /** The gain from the kernel: the same circuit in SIMD code, against node-seal. */
  timesFasterThanReference: number
  /** The gain from the design: the compact circuit against the classic one, both in node-seal. */
  referenceTimesFasterThanClassicBrp: number
  /** The product of those two. */
  timesFasterThanClassicBrp: number
  fastestClassicBrp: string
  microsForEachParticipant: { kernel: number; reference: number; classicBrp: number }
}

/**
 * Mixes one meeting with mutes and 4 rooms in three ways: in the kernel, in node-seal (the reference), and with
 * the fastest classic suite. They take turns, so that a slow period of the machine affects all three.
 */
export async function compareWithBaselines(): Promise<Baselines> {
  const inSeal = { ms: 0 }
  const createReference = await loadReferenceEvaluators((seal) => {
    for (const { prototype } of [seal.Evaluator, seal.Ciphertext, seal.Plaintext])
      timeMethods(prototype as object, inSeal)
  })
  const createEvaluator = await loadEvaluators()
  const harnessFor = (settings: Settings, people: number, create = createEvaluator): MixerHarness =>
    new MixerHarness({ settings, people, roomSlots: roomSlotsFor(4) }, create(settings))

  let fastest = { ms: Infinity, settings: DEFAULT_SETTINGS }
  for (const suite of SUITES.filter((name) => name.endsWith('-brp'))) {
    console.error(`Trying ${suite}`)
    const harness = harnessFor(withSuite(DEFAULT_SETTINGS, suite), FEW_PEOPLE)
    const ms = Math.min(...(await timeTicks(harness, 1)))
    if (ms < fastest.ms) fastest = { ms, settings: harness.shape.settings }
    harness.close()
  }

  const kernel = harnessFor(DEFAULT_SETTINGS, PEOPLE)
  const reference = harnessFor(DEFAULT_SETTINGS, PEOPLE, createReference)
  const classic = harnessFor(fastest.settings, PEOPLE)
  const times = { kernel: [] as number[], reference: [] as number[], classic: [] as number[] }
  for (const harness of [kernel, reference, classic]) await timeTicks(harness, 0)
  for (let turn = 0; turn < ROUNDS; turn++) {
    times.kernel.push(...(await timeTicks(kernel, KERNEL_TICKS_A_ROUND)))
    inSeal.ms = 0
    await reference.tick()
    times.reference.push(inSeal.ms)
    times.classic.push(await classic.tick())
  }
  for (const harness of [kernel, reference, classic]) {
    harness.verify()
    harness.close()
  }
  const micros = (ticks: number[]): number => round((1000 * median(ticks)) / PEOPLE, 0)
  const each = {
    kernel: micros(times.kernel),
    reference: micros(times.reference),
    classicBrp: micros(times.classic),
  }
  return {
    timesFasterThanReference: round(each.reference / each.kernel, 1),
    referenceTimesFasterThanClassicBrp: round(each.classicBrp / each.reference, 1),
    timesFasterThanClassicBrp: round(each.classicBrp / each.kernel, 1),
    fastestClassicBrp: fastest.settings.suite,
    microsForEachParticipant: each,
  }
}

/** Adds the time of each method call to `total`. Constructors are not timed, which favours the reference. */
function timeMethods(prototype: object, total: { ms: number }): void {
  const methods = prototype as Record<string, (...args: unknown[]) => unknown>
  for (const [name, method] of Object.entries(methods)) {
    function timed(this: unknown, ...args: unknown[]): unknown {
      const start = performance.now()
      const result = method.apply(this, args)
      total.ms += performance.now() - start
      return result
    }
    // node-seal finds a method's overloads among its properties.
    methods[name] = Object.assign(timed, method)
  }
}
