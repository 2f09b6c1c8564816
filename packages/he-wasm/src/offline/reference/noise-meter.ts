import type { Settings } from '@sotto/protocol'
import type { EpochSecret } from '../../member/cipher.ts'
import { unpackKey } from '../../member/rlwe/key-format.ts'
import { KeyedBfvContext } from '../../member/rlwe/keyed-bfv-context.ts'
import { noiseVariance } from '../../params/compact/noise.ts'
import {
  type CompactParameters,
  compactParametersOf,
  PLAIN_MODULUS,
} from '../../params/compact/parameters.ts'
import type { Seal } from '../../params/rlwe/seal.ts'
import type { Circuit } from '../../params/suite.ts'

/** Decrypting with this much larger plain modulus reveals the error that the real one rounds away. */
const FINE_MODULUS = 2 ** 34

/** Measures the error in downlink frames, to check the noise analysis against. */
export class NoiseMeter {
  readonly #parameters: CompactParameters
  readonly #context: KeyedBfvContext
  #squares = 0
  #count = 0

  constructor(seal: Seal, settings: Settings, { audioKey }: EpochSecret) {
    const parameters = (this.#parameters = compactParametersOf(settings))
    this.#context = new KeyedBfvContext(seal, parameters, FINE_MODULUS, unpackKey(audioKey, parameters.n))
  }

  /** In squared sample units. */
  get variance(): number {
    return this.#squares / this.#count
  }

  predicted(senders: number, circuit: Circuit): number {
    return noiseVariance(this.#parameters, senders, circuit)
  }

  /** The body must decrypt correctly: the error is taken to be the distance to the nearest integer. */
  measure(body: Uint8Array): void {
    const fine = this.#context.decryptDownlink(this.#parameters, body)
    for (const value of fine.map((x) => (x * PLAIN_MODULUS) / FINE_MODULUS))
      this.#squares += (value - Math.round(value)) ** 2
    this.#count += fine.length
  }
}
