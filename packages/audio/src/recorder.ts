import type { FrameShape } from './framer.ts'
import { Limiter } from './limiter.ts'
import { toInt16 } from './pcm.ts'

/** How long a frame that is out of order is waited for. */
const REORDER_WAIT_MS = 500
/** A longer jump in the ticks, either way, restarts the count instead of writing silence. */
const MAX_GAP_MS = 10_000

/**
 * Joins frames into 16-bit samples in the order of their ticks. It can wait for late frames, so unlike a
 * jitter buffer it never skips or stretches. Sound that fits in 16 bits is written unchanged.
 */
export class Recorder {
  readonly #frameSamples: number
  readonly #frameMs: number
  readonly #limiter: Limiter
  readonly #write: (samples: Int16Array) => void
  readonly #missing: ((tick: number) => void) | undefined
  readonly #waiting = new Map<number, Float32Array>()
  #overlap: Float32Array = new Float32Array()
  #nextTick = -Infinity

  /** `missing` is called with each tick for which silence is written. */
  constructor(
    { frameSamples }: FrameShape,
    sampleRate: number,
    write: (samples: Int16Array) => void,
    missing?: (tick: number) => void,
  ) {
    this.#frameSamples = frameSamples
    this.#frameMs = (1000 * frameSamples) / sampleRate
    this.#limiter = new Limiter(sampleRate, 1)
    this.#write = write
    this.#missing = missing
  }

  insert(tick: number, samples: Float32Array): void {
    if (Math.abs(tick - this.#nextTick) * this.#frameMs > MAX_GAP_MS) {
      this.flush()
      this.#nextTick = tick
    }
    if (tick >= this.#nextTick) this.#waiting.set(tick, samples)
    while (this.#waiting.has(this.#nextTick) || (tick - this.#nextTick) * this.#frameMs > REORDER_WAIT_MS)
      this.#writeNext()
  }

  /** Writes everything before a tick, however long the gap is. It does nothing before the first frame. */
  writeUntil(tick: number): void {
    while (Number.isFinite(this.#nextTick) && this.#nextTick < tick) this.#writeNext()
  }

  flush(): void {
    while (this.#waiting.size > 0) this.#writeNext()
  }

  #writeNext(): void {
    const frame = this.#waiting.get(this.#nextTick) ?? new Float32Array()
    if (!this.#waiting.delete(this.#nextTick)) this.#missing?.(this.#nextTick)
    this.#nextTick++
    const sum = new Float64Array(this.#frameSamples).map((_, i) => (frame[i] ?? 0) + (this.#overlap[i] ?? 0))
    this.#limiter.process(sum)
    this.#write(Int16Array.from(sum, toInt16))
    this.#overlap = frame.subarray(this.#frameSamples)
  }
}
