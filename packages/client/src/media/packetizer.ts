import { Framer, type FrameShape, Leveller, Resampler, toInt16, VoiceActivityDetector } from '@sotto/audio'
import type { FrameHeader } from '@sotto/protocol'
import { type SendAheadTarget, SendTiming } from './send-timing.ts'

/** The server's reports of lateness reach only so far. A sender further behind than this has been asleep. */
const ASLEEP_MS = 10_000

/** Longer than sound stays in the resampler and the leveller, so that an unmute lets out nothing from before it. */
const OPENING_MS = 10

export interface CaptureOptions {
  sendAhead: SendAheadTarget
  /** Apply automatic gain control and a noise gate. A bot sends its file as it is. */
  levelling?: boolean
}

export interface PacketizerOptions extends CaptureOptions {
  shape: FrameShape
  sampleRate: number
  onFrame(samples: Int16Array, tick: number): void
}

/**
 * Cuts a microphone's samples into frames, one for each of the server's ticks. The microphone's clock and the server's
 * reports decide when a frame is due. What the samples hold, and whether they are muted, decide nothing.
 */
export class Packetizer {
  readonly timing: SendTiming
  /** Of the voice before any mute. */
  readonly activity: VoiceActivityDetector
  /** From a sample coming in until the server's frame for its tick arrives. */
  loopMs = 0
  readonly #options: PacketizerOptions
  readonly #tickMs: number
  readonly #leveller: Leveller | undefined
  readonly #framer: Framer
  #input: { rate: number; resampler: Resampler } | undefined
  #tick: number | undefined
  #samplesToSkip = 0
  #samplesUntilOpen = Infinity

  constructor(options: PacketizerOptions) {
    const { shape, sampleRate, sendAhead: lead, levelling } = options
    this.#options = options
    this.#tickMs = (1000 * shape.frameSamples) / sampleRate
    this.#leveller = levelling ? new Leveller(sampleRate) : undefined
    this.#framer = new Framer(shape)
    this.activity = new VoiceActivityDetector(sampleRate)
    this.timing = new SendTiming(lead, this.#tickMs)
  }

  get muted(): boolean {
    return this.#samplesUntilOpen === Infinity
  }

  set muted(muted: boolean) {
    if (muted !== this.muted)
      this.#samplesUntilOpen = muted ? Infinity : (OPENING_MS * this.#options.sampleRate) / 1000
  }

  push(samples: Float32Array, rate: number): void {
    if (this.#input?.rate !== rate)
      this.#input = { rate, resampler: new Resampler(rate, this.#options.sampleRate) }
    const { resampler } = this.#input
    resampler.speed = 1 - this.timing.rate
    for (const sample of samples) {
      resampler.push(Number.isFinite(sample) ? sample : 0)
      while (!resampler.needsInput) {
        const raw = resampler.next()
        const voice = this.#leveller?.process(raw) ?? raw
        this.activity.push(voice)
        this.#pushSample(toInt16(voice * Number(this.#samplesUntilOpen === 0)))
        this.#samplesUntilOpen = Math.max(0, this.#samplesUntilOpen - 1)
      }
    }
  }

  /** Takes the header of each frame from the server. */
  synchronize({ tick, sequence, arrivalMarginMs }: FrameHeader): void {
    const [tickMs, { sampleRate }] = [this.#tickMs, this.#options]
    if (this.#tick === undefined || (tick - this.#tick) * tickMs > ASLEEP_MS) this.#tick = tick + 2
    const loopMs = (this.#tick - tick) * tickMs + (1000 * this.#framer.filled) / sampleRate
    this.loopMs += (loopMs - this.loopMs) / 8
    if (arrivalMarginMs === undefined) return
    const stepMs = this.timing.handleFeedback(sequence, arrivalMarginMs)
    this.#tick = Math.max(0, this.#tick + Math.trunc(stepMs / tickMs))
    const samples = ((stepMs % tickMs) * sampleRate) / 1000
    this.#samplesToSkip += Math.max(0, -samples)
    for (let i = 0; i < samples; i++) this.#pushSample(0)
  }

  #pushSample(sample: number): void {
    if (this.#samplesToSkip > 0) {
      this.#samplesToSkip--
      return
    }
    const frame = this.#framer.push(sample)
    if (frame && this.#tick !== undefined) this.#options.onFrame(frame, this.#tick++)
  }
}
