import { fadeOut, type FrameShape } from './framer.ts'

/** The frames around the one being played, read as one signal. Positions count samples from tick 0. */
export class FrameStore {
  readonly #frameSamples: number
  readonly #fadeOut: Float64Array
  readonly #ticks: Float64Array
  /** For each frame, 1 if its speaker is missing from it. */
  readonly #lacking: Uint8Array
  readonly #frames: Float32Array[]

  constructor({ frameSamples, overlapSamples }: FrameShape, size: number) {
    this.#frameSamples = frameSamples
    this.#fadeOut = fadeOut(overlapSamples)
    this.#ticks = new Float64Array(size).fill(NaN)
    this.#lacking = new Uint8Array(size)
    this.#frames = Array.from({ length: size }, () => new Float32Array(frameSamples + overlapSamples))
  }

  put(tick: number, samples: Float32Array, lacksVoice: boolean): void {
    this.#lacking[tick % this.#ticks.length] = Number(lacksVoice)
    this.#ticks[tick % this.#ticks.length] = tick
    this.#frames[tick % this.#ticks.length]!.set(samples)
  }

  clear(): void {
    this.#ticks.fill(NaN)
  }

  sampleAt(position: number): number {
    const tick = Math.floor(position / this.#frameSamples)
    const offset = position - tick * this.#frameSamples
    const tail =
      offset < this.#fadeOut.length ? (this.#frame(tick - 1)?.[this.#frameSamples + offset] ?? 0) : 0
    return (this.#frame(tick)?.[offset] ?? 0) + tail
  }

  /** The share of that sample which is missing. Where frames overlap, it can lie between 0 and 1. */
  missingAt(position: number): number {
    const tick = Math.floor(position / this.#frameSamples)
    const offset = position - tick * this.#frameSamples
    const tailShare = offset < this.#fadeOut.length ? this.#fadeOut[offset]! : 0
    return (this.#isWhole(tick) ? 0 : 1 - tailShare) + (this.#isWhole(tick - 1) ? 0 : tailShare)
  }

  /** Fills `out` from `position`. Returns false if any of it is missing. */
  read(position: number, out: Float32Array): boolean {
    for (let i = 0; i < out.length; i++) {
      if (this.missingAt(position + i) > 0) return false
      out[i] = this.sampleAt(position + i)
    }
    return true
  }

  #isWhole(tick: number): boolean {
    return this.#frame(tick) !== undefined && !this.#lacking[tick % this.#ticks.length]
  }

  #frame(tick: number): Float32Array | undefined {
    const index = tick % this.#ticks.length
    return tick >= 0 && this.#ticks[index] === tick ? this.#frames[index] : undefined
  }
}
