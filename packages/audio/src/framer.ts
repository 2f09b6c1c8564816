export interface FrameShape {
  readonly frameSamples: number
  readonly overlapSamples: number
}

/** The earlier frame's share of each sample in an overlap. */
export function fadeOut(overlapSamples: number): Float64Array {
  return Float64Array.from(
    { length: overlapSamples },
    (_, i) => Math.cos((Math.PI / 2) * ((i + 0.5) / overlapSamples)) ** 2,
  )
}

/**
 * Cuts 16-bit samples into frames whose ends overlap and taper, so that a lost frame fades instead of clicking.
 * Frame k starts at sample k × frameSamples. The two halves of an overlap are integers that add back exactly.
 */
export class Framer {
  readonly #frameSamples: number
  readonly #fadeOut: Float64Array
  #frame: Int16Array
  #filled = 0

  constructor({ frameSamples, overlapSamples }: FrameShape) {
    this.#frameSamples = frameSamples
    this.#fadeOut = fadeOut(overlapSamples)
    this.#frame = new Int16Array(frameSamples + overlapSamples)
  }

  get filled(): number {
    return this.#filled
  }

  /** How many more samples will complete the frame. */
  get missing(): number {
    return this.#frame.length - this.#filled
  }

  /** Gives a frame when this sample completes one. */
  push(sample: number): Int16Array | undefined {
    this.#frame[this.#filled++] = sample
    return this.#filled < this.#frame.length ? undefined : this.#finish()
  }

  /** Apart from `push`, or V8 would allocate the closure's context for every sample. */
  #finish(): Int16Array {
    const frame = this.#frame
    const next = new Int16Array(frame.length)
    this.#fadeOut.forEach((weight, i) => {
      const whole = frame[this.#frameSamples + i]!
      const tail = Math.round(whole * weight)
      frame[this.#frameSamples + i] = tail
      next[i] = whole - tail
    })
    this.#frame = next
    this.#filled = this.#fadeOut.length
    return frame
  }
}
