import type { Settings } from '@sotto/protocol'
import type { EpochSecret } from '../../member/cipher.ts'
import { unpackKey } from '../../member/rlwe/key-format.ts'
import { KeyedBfvContext } from '../../member/rlwe/keyed-bfv-context.ts'
import { noiseVariance } from '../../params/compact/noise.ts'
import {
  type CompactParameters,
  compactParametersOf,
  precisionOf,
  split,
  SWITCH_MODULUS,
} from '../../params/compact/parameters.ts'
import { addParity, centred, correctErrors, TOLERANCE } from '../../params/compact/parity.ts'
import type { Seal } from '../../params/rlwe/seal.ts'
import type { Circuit } from '../../params/suite.ts'

/** Decrypting with this much larger plain modulus reveals the error that the real one rounds away. */
const FINE_MODULUS = SWITCH_MODULUS

/** Measures the error in downlink frames, to check the noise analysis against. */
export class NoiseMeter {
  readonly #parameters: CompactParameters
  readonly #context: KeyedBfvContext
  #squares = 0
  #count = 0

  constructor(seal: Seal, settings: Settings, { audioKey }: EpochSecret) {
    const { small } = (this.#parameters = compactParametersOf(settings))
    this.#context = new KeyedBfvContext(seal, small, FINE_MODULUS, unpackKey(audioKey, small.n))
  }

  /** In squared sample units. */
  get variance(): number {
    return this.#squares / this.#count
  }

  get marginInSigmas(): number {
    return TOLERANCE / Math.sqrt(this.variance)
  }

  predicted(senders: number, circuit: Circuit): number {
    return noiseVariance(this.#parameters, senders, circuit)
  }

  /** The body must decrypt correctly: the error is taken to be what the code corrects. */
  measure(body: Uint8Array): void {
    const { t, blocks, used } = this.#parameters
    for (const block of split(body, blocks)) {
      const fine = this.#context.decryptRounded(block, used, precisionOf(this.#parameters, body)!)
      const values = fine.map((x) => (x * t) / FINE_MODULUS)
      const exact = addParity(correctErrors(values.map(Math.round), t), used, t)
      values.forEach((value, i) => (this.#squares += centred(value - exact[i]!, t) ** 2))
      this.#count += used
    }
  }
}
