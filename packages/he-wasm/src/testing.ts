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
export { RgswEncryptor } from './member/compact/rgsw-encryptor.ts'
export { unpackKey } from './member/rlwe/key-format.ts'
export { KeyedBfvContext } from './member/rlwe/keyed-bfv-context.ts'
export { hintOf } from './member/speaker-hint.ts'
export { CURVES } from './offline/elgamal/curves.ts'
export { SeededCiphertextLoader } from './offline/reference/seeded-ciphertext-loader.ts'
export { rgswRowsOf } from './params/compact/mask-format.ts'
export { noiseVariance } from './params/compact/noise.ts'
export {
  type CompactParameters,
  DOWN_C0_BITS,
  DOWN_C1_BITS,
  HINT_WORDS,
  PLAIN_MODULUS,
  type Ring,
  SEED_BYTES,
  UP_BITS,
} from './params/compact/parameters.ts'
export { BfvContext } from './params/rlwe/bfv-context.ts'
export { BitReader, BitWriter } from './params/rlwe/bits.ts'
export { Polynomial } from './params/rlwe/polynomial.ts'
export * as noise from './params/compact/noise.ts'
export { compactParametersOf } from './params/compact/parameters.ts'
export { loadSeal, type Seal } from './params/rlwe/bfv-context.ts'
