// The side of a suite that a server runs. It has no key.
import { isClassic, type Settings } from '@sotto/protocol'
import { contextOf } from '../classic/context.ts'
import { parametersOf } from '../compact/parameters.ts'
import { ClassicEvaluator } from './classic-evaluator.ts'
import type { Evaluator } from './evaluator.ts'
import { KernelEvaluator } from './kernel-evaluator.ts'
import { compileKernel } from './kernel.ts'
import { sealSupply } from './seal-supply.ts'

export type { Evaluator, Mask, SeatMasks } from './evaluator.ts'

/** Compiles the kernel once. Each evaluator has its own memory, which goes when the evaluator does. */
export async function loadEvaluators(): Promise<(settings: Settings) => Evaluator> {
  const [module, takeSeal] = await Promise.all([compileKernel(), sealSupply()])
  return (settings) => {
    const { suite } = settings
    if (isClassic(suite)) return new ClassicEvaluator(() => contextOf(takeSeal(), suite))
    return new KernelEvaluator(module, parametersOf(settings))
  }
}
