// The mixer's circuit in plain node-seal calls. Tests and benchmarks hold the kernel against it.
import type { Settings } from '@sotto/protocol'
import { compactParametersOf } from './params/compact/parameters.ts'
import { loadSeal, type Seal } from './params/rlwe/bfv-context.ts'
import type { Evaluator } from './mixer/evaluator.ts'
import { ReferenceEvaluator } from './offline/reference/reference-evaluator.ts'

export { NoiseMeter } from './offline/reference/noise-meter.ts'

/** `inspect` is given their instance of node-seal, so that a benchmark can time its calls. */
export async function loadReferenceEvaluators(
  inspect?: (seal: Seal) => void,
): Promise<(settings: Settings) => Evaluator> {
  const seal = await loadSeal()
  inspect?.(seal)
  return (settings) => new ReferenceEvaluator(seal, compactParametersOf(settings))
}
