// The side of a suite that a server runs: homomorphic evaluation, with no secret key.
import { isClassic, type Settings } from '@sotto/protocol'
import { classicContextOf } from '../params/classic/context.ts'
import { compactParametersOf } from '../params/compact/parameters.ts'
import { ClassicEvaluator } from './classic/evaluator.ts'
import { KernelEvaluator } from './compact/kernel-evaluator.ts'
import type { Evaluator } from './evaluator.ts'
import { compileKernel } from './kernel.ts'
import { createSealSupply } from './seal-supply.ts'

export type { Evaluator, Mask, SeatMasks } from './evaluator.ts'

/** Compiles the kernel once. Each evaluator has its own memory, which is collected together with it. */
export async function loadEvaluators(): Promise<(settings: Settings) => Evaluator> {
  const [module, takeSeal] = await Promise.all([compileKernel(), createSealSupply()])
  return (settings) => {
    const { suite } = settings
    if (isClassic(suite)) return new ClassicEvaluator(() => classicContextOf(takeSeal(), suite))
    return new KernelEvaluator(module, compactParametersOf(settings))
  }
}
