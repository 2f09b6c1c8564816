import { Playout } from '@sotto/audio'
import {
  type Captured,
  type Playback,
  type PlayoutReport,
  PROCESSOR_NAME,
  type Wiring,
} from './worklet-messages.ts'

// TypeScript has no library for this scope that can be loaded beside the DOM's.
declare const sampleRate: number
declare function registerProcessor(name: string, processor: new () => AudioWorkletProcessor): void
declare class AudioWorkletProcessor {
  readonly port: MessagePort
}

/** About 10 ms, which is how sound cards deliver it. Each message wakes a thread, and that is most of its cost. */
const CAPTURE_BLOCK = 512

/** A private line that has brought nothing for this long is no longer rendered. */
const LINE_IDLE_SECONDS = 2

/** The audio thread. It talks straight to the workers, so no sample passes through the page. */
class Processor extends AudioWorkletProcessor {
  readonly #captured: Captured = { samples: new Float32Array(CAPTURE_BLOCK), sampleRate, at: 0 }
  #filled = 0
  #sinceReport = 0
  #capture: MessagePort | undefined
  #stream: number | undefined
  #playout: Playout | undefined
  #line: { stream: number; playout: Playout; idleSamples: number } | undefined
  #lineBlock = new Float32Array(128)

  constructor() {
    super()
    this.port.onmessage = ({ data: { capture, playback } }: MessageEvent<Wiring>) => {
      this.#capture = capture
      playback.onmessage = ({ data }: MessageEvent<Playback>) => {
        if (data.line) return this.#insertOnLine(data)
        if (data.stream !== this.#stream) this.#playout = new Playout(data.shape, data.sampleRate, sampleRate)
        this.#stream = data.stream
        this.#playout!.insert(data.tick, data.samples)
      }
    }
  }

  process(inputs: Float32Array[][], outputs: Float32Array[][]): boolean {
    const microphone = inputs[0]?.[0]
    const speaker = outputs[0]![0]!
    // With no microphone, silence keeps the frames going.
    for (let i = 0; i < speaker.length; i++) {
      this.#captured.samples[this.#filled] = microphone?.[i] ?? 0
      this.#filled = (this.#filled + 1) % CAPTURE_BLOCK
      if (this.#filled > 0) continue
      this.#captured.at = Date.now()
      this.#capture?.postMessage(this.#captured)
    }
    this.#playout?.render(speaker)
    this.#addLine(speaker)
    this.#sinceReport += speaker.length
    if (this.#playout && this.#sinceReport >= sampleRate) {
      this.#sinceReport %= sampleRate
      this.port.postMessage({
        outcomes: this.#playout.outcomes,
        bufferMs: this.#playout.delayMs,
      } satisfies PlayoutReport)
    }
    return true
  }

  #insertOnLine({ stream, shape, sampleRate: lineRate, tick, samples }: Playback): void {
    if (this.#line?.stream !== stream)
      this.#line = { stream, playout: new Playout(shape, lineRate, sampleRate), idleSamples: 0 }
    this.#line.idleSamples = 0
    this.#line.playout.insert(tick, samples)
  }

  #addLine(speaker: Float32Array): void {
    const line = this.#line
    if (!line) return
    if (this.#lineBlock.length !== speaker.length) this.#lineBlock = new Float32Array(speaker.length)
    line.playout.render(this.#lineBlock)
    for (let i = 0; i < speaker.length; i++) speaker[i]! += this.#lineBlock[i]!
    line.idleSamples += speaker.length
    if (line.idleSamples > LINE_IDLE_SECONDS * sampleRate) this.#line = undefined
  }
}

registerProcessor(PROCESSOR_NAME, Processor)
