import type { FrameShape } from './framer.ts'
import { JitterBuffer, type PullOutcome } from './jitter-buffer.ts'
import { Limiter } from './limiter.ts'
import { Resampler } from './resampler.ts'

/** Leaves room for the peaks that resampling finds between samples. */
const CEILING = 0.89

/** Turns decrypted frames into speaker samples: jitter buffer, limiter, resampler. Safe on an audio thread. */
export class Playout {
  readonly outcomes: Record<PullOutcome, number> = {
    played: 0,
    shortened: 0,
    stretched: 0,
    concealed: 0,
    silent: 0,
    idle: 0,
  }
  readonly #buffer: JitterBuffer
  readonly #limiter: Limiter
  readonly #resampler: Resampler
  readonly #block: Float32Array
  #read: number

  constructor(shape: FrameShape, meetingRate: number, deviceRate: number) {
    this.#buffer = new JitterBuffer(shape, meetingRate)
    this.#limiter = new Limiter(meetingRate, CEILING)
    this.#resampler = new Resampler(meetingRate, deviceRate)
    this.#block = new Float32Array(shape.overlapSamples)
    this.#read = this.#block.length
  }

  get delayMs(): number {
    return this.#buffer.delayMs
  }

  /** See `JitterBuffer.headroomMs`. */
  set headroomMs(ms: number) {
    this.#buffer.headroomMs = ms
  }

  insert(tick: number, samples: Float32Array, lacksVoice = false): void {
    this.#buffer.insert(tick, samples, lacksVoice)
  }

  render(out: Float32Array): void {
    this.#resampler.speed = this.#buffer.speed
    for (let i = 0; i < out.length; i++) {
      while (this.#resampler.needsInput) this.#resampler.push(this.#nextSample())
      out[i] = this.#resampler.next()
    }
  }

  #nextSample(): number {
    if (this.#read === this.#block.length) {
      this.outcomes[this.#buffer.pull(this.#block)]++
      this.#limiter.process(this.#block)
      this.#read = 0
    }
    return this.#block[this.#read++]!
  }
}
