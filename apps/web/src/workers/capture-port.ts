import { type CapturedBlock, type CaptureSchedule, scheduleAfter } from '@sotto/client/capture'
import { ProcessorLoad } from '@sotto/client/media'
import { LIMITS } from '@sotto/protocol'
import type { Adjustment, Captured } from '../audio/worklet-messages.ts'

/** With lanes, a frame that has lost a shard must wait for a later one. */
const LANES_HEADROOM_MS = 20

/** The sender's end of its port to the audio worklet. Blocks come in, and the worklet's adjustments go out. */
export class CapturePort {
  readonly load = new ProcessorLoad()
  readonly #port: MessagePort
  #headroomMs = 0
  #idleSince = 0
  #last: (Omit<CapturedBlock, 'samples'> & { at: number }) | undefined

  constructor(port: MessagePort, onBlock: (block: Captured) => void) {
    this.#port = port
    port.onmessage = ({ data: block }: MessageEvent<Captured>) => {
      const { samples, sampleRate, postedAt, position, schedule } = block
      this.#last = { position, schedule, at: performance.now() }
      // Waiting for the previous block does not count, since a codec takes longer over speech.
      this.load.observe(
        Date.now() - Math.max(postedAt, this.#idleSince),
        (1000 * samples.length) / sampleRate,
      )
      onBlock(block)
      this.#idleSince = Date.now()
    }
  }

  get isCapturing(): boolean {
    return performance.now() - (this.#last?.at ?? -Infinity) < LIMITS.staleMs
  }

  /** Gives the jitter buffers the headroom that the processor and the link call for, and returns it. */
  updateHeadroom(lanes: number): number {
    const headroomMs = Math.max(this.load.headroomMs, lanes > 1 ? LANES_HEADROOM_MS : 0)
    if (headroomMs !== this.#headroomMs) this.#adjust({ headroomMs })
    return (this.#headroomMs = headroomMs)
  }

  /** Makes the next block end with the sender's next frame. */
  follow(nextFrame: CaptureSchedule | undefined): void {
    if (!this.#last) return
    const schedule = scheduleAfter(this.#last, nextFrame)
    if (schedule !== this.#last.schedule) this.#adjust({ schedule })
    this.#last.schedule = schedule
  }

  #adjust(adjustment: Adjustment): void {
    this.#port.postMessage(adjustment)
  }
}
