const THRESHOLD_DBFS = -45
const BLOCK_MS = 20
/** Bridges the gaps between words. */
const HANGOVER_MS = 400

/** Detects speech by its level alone. It only drives the speaking indicator, and gates no sound. */
export class VoiceActivityDetector {
  readonly #blockSamples: number
  #energy = 0
  #count = 0
  #quietMs = HANGOVER_MS

  constructor(sampleRate: number) {
    this.#blockSamples = (sampleRate * BLOCK_MS) / 1000
  }

  get speaking(): boolean {
    return this.#quietMs < HANGOVER_MS
  }

  push(samples: Float64Array): void {
    for (let i = 0; i < samples.length; i++) {
      this.#energy += samples[i]! * samples[i]!
      if (++this.#count < this.#blockSamples) continue
      const loud = this.#energy / this.#count > 10 ** (THRESHOLD_DBFS / 10)
      this.#quietMs = loud ? 0 : this.#quietMs + BLOCK_MS
      this.#energy = this.#count = 0
    }
  }
}
