// The side of a suite that a server runs. It has no key, and does not load node-seal.
import { isClassic, type Settings } from '@sotto/protocol'
import { parametersOf } from '../compact/parameters.ts'
import type { Evaluator } from './evaluator.ts'
import { KernelEvaluator } from './kernel-evaluator.ts'
import { compileKernel } from './kernel.ts'

export type { Evaluator, Mask, SeatMasks } from './evaluator.ts'

/** Compiles the kernel once. Each evaluator has its own memory, which goes when the evaluator does. */
export async function loadEvaluators(): Promise<(settings: Settings) => Evaluator> {
  const module = await compileKernel()
  return (settings) => {
    if (isClassic(settings.suite)) throw new Error(`No suite ${settings.suite} yet`)
    return new KernelEvaluator(module, parametersOf(settings))
  }
}
