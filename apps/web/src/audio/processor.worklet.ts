import { Playout } from '@sotto/audio'
import { BlockCollector } from '@sotto/client/capture'
import {
  type Adjustment,
  type Captured,
  type Playback,
  type PlayoutReport,
  PROCESSOR_NAME,
  type WorkletPorts,
} from './worklet-messages.ts'

// TypeScript has no library for a worklet's globals that can be loaded beside the DOM's.
declare const sampleRate: number
declare function registerProcessor(name: string, processor: new () => AudioWorkletProcessor): void
declare class AudioWorkletProcessor {
  readonly port: MessagePort
}

/** A side stream that has brought no frame for this long is no longer rendered. */
const SIDE_IDLE_SECONDS = 2

/** This thread seldom collects garbage, so it gives frames' buffers back to the receiver, so many at a time. */
const SPENT_BATCH = 25

/** Captures and plays on the audio thread. It exchanges samples directly with the workers, bypassing the page. */
class CapturePlayoutProcessor extends AudioWorkletProcessor {
  readonly #collector = new BlockCollector(sampleRate)
  readonly #tracks: Partial<Record<Playback['stream']['track'], { id: number; playout: Playout }>> = {}
  readonly #spent: ArrayBuffer[] = []
  #capturePort: MessagePort | undefined
  #headroomMs = 0
  #samplesSinceReport = 0
  #samplesSinceSideFrame = 0
  #sideBlock = new Float32Array(128)

  constructor() {
    super()
    this.port.onmessage = ({ data: { capture, playback } }: MessageEvent<WorkletPorts>) => {
      this.#capturePort = capture
      this.#headroomMs = 0
      capture.onmessage = ({ data }: MessageEvent<Adjustment>) => {
        if ('schedule' in data) this.#collector.schedule = data.schedule
        else this.#headroomMs = data.headroomMs
      }
      playback.onmessage = ({ data }: MessageEvent<Playback>) => {
        this.#insert(data)
        if (this.#spent.push(data.samples.buffer) === SPENT_BATCH)
          playback.postMessage(null, this.#spent.splice(0))
      }
    }
  }

  process(inputs: Float32Array[][], outputs: Float32Array[][]): boolean {
    const speaker = outputs[0]![0]!
    this.#capture(inputs[0]?.[0], speaker.length)
    this.#tracks.mix?.playout.render(speaker)
    this.#addSideStream(speaker)
    this.#report(speaker.length)
    return true
  }

  #insert({
    stream: { track, id, shape, sampleRate: streamRate },
    tick,
    samples,
    lacksVoice,
  }: Playback): void {
    if (this.#tracks[track]?.id !== id)
      this.#tracks[track] = { id, playout: new Playout(shape, streamRate, sampleRate) }
    if (track === 'side') this.#samplesSinceSideFrame = 0
    const { playout } = this.#tracks[track]!
    playout.headroomMs = this.#headroomMs
    playout.insert(tick, samples, lacksVoice)
  }

  #capture(microphone: Float32Array | undefined, length: number): void {
    const block = this.#collector.push(microphone, length)
    if (!block) return
    const captured: Captured = { ...block, sampleRate, postedAt: Date.now() }
    this.#capturePort?.postMessage(captured, [block.samples.buffer])
  }

  #addSideStream(speaker: Float32Array): void {
    const { side } = this.#tracks
    if (!side) return
    if (this.#sideBlock.length !== speaker.length) this.#sideBlock = new Float32Array(speaker.length)
    side.playout.render(this.#sideBlock)
    for (let i = 0; i < speaker.length; i++) speaker[i]! += this.#sideBlock[i]!
    this.#samplesSinceSideFrame += speaker.length
    if (this.#samplesSinceSideFrame > SIDE_IDLE_SECONDS * sampleRate) this.#tracks.side = undefined
  }

  #report(length: number): void {
    const playout = this.#tracks.mix?.playout
    this.#samplesSinceReport += length
    if (!playout || this.#samplesSinceReport < sampleRate) return
    this.#samplesSinceReport %= sampleRate
    this.port.postMessage({ outcomes: playout.outcomes, bufferMs: playout.delayMs } satisfies PlayoutReport)
  }
}

registerProcessor(PROCESSOR_NAME, CapturePlayoutProcessor)
