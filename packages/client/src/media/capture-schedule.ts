// Each message from the audio thread wakes the sender's, which costs more than encrypting. So the microphone's
// samples are passed on once for each frame, just as they complete it. Positions count samples since capture began.

/** No block is longer, however long a frame is. */
export const LONGEST_BLOCK_MS = 45
/** A block ends this many samples after its frame, give or take as many, so that most need no new schedule. */
const SLACK = 64

/** A block ends at position `due`, and again every `period` samples. */
export interface CaptureSchedule {
  due: number
  period: number
}

/** About 10 ms, as sound cards deliver it. */
export const SHORT_BLOCKS: CaptureSchedule = { due: 0, period: 512 }

/** `position` is that of the block's end, and `schedule` is for the blocks after it. */
export interface CapturedBlock {
  samples: Float32Array<ArrayBuffer>
  position: number
  schedule: CaptureSchedule
}

/** Collects the microphone's samples into blocks, on the audio thread. */
export class BlockCollector {
  schedule = SHORT_BLOCKS
  readonly #samples: Float32Array
  #filled = 0
  #position = 0

  constructor(sampleRate: number) {
    this.#samples = new Float32Array(Math.floor((sampleRate * LONGEST_BLOCK_MS) / 1000))
  }

  /** With no microphone it collects `length` samples of silence, so that frames keep going out. */
  push(microphone: Float32Array | undefined, length: number): CapturedBlock | undefined {
    if (microphone) this.#samples.set(microphone, this.#filled)
    else this.#samples.fill(0, this.#filled, this.#filled + length)
    this.#filled += length
    const position = (this.#position += length)
    const { due, period } = this.schedule
    if (position < due && this.#filled + length <= this.#samples.length) return undefined
    if (position >= due) this.schedule = { due: position + period - ((position - due) % period), period }
    const samples = this.#samples.slice(0, this.#filled)
    this.#filled = 0
    return { samples, position, schedule: this.schedule }
  }
}

/**
 * The schedule to follow after `block`, which is the block's own if that will do. `nextFrame` counts from the
 * block's end. Without one, blocks are short.
 */
export function scheduleAfter(
  { position, schedule }: Omit<CapturedBlock, 'samples'>,
  nextFrame: CaptureSchedule | undefined,
): CaptureSchedule {
  if (!nextFrame) return schedule.period === SHORT_BLOCKS.period ? schedule : SHORT_BLOCKS
  const due = position + nextFrame.due + SLACK
  return Math.abs(schedule.due - due) < SLACK ? schedule : { due, period: nextFrame.period }
}
