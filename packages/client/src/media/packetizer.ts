import { Framer, type FrameShape, Leveller, Resampler, toInt16, VoiceActivityDetector } from '@sotto/audio'
import type { FrameHeader } from '@sotto/protocol'
import type { CaptureSchedule } from './capture-schedule.ts'
import { type SendAheadTarget, SendTiming } from './send-timing.ts'

/** Feedback cannot express much more lateness. A sender this far behind has slept, and skips ahead. */
const ASLEEP_MS = 10_000

/** Longer than the resampler's and leveller's delay, so that an unmute lets out no earlier sound. */
const UNMUTE_DELAY_MS = 10

export interface CaptureOptions {
  sendAhead: SendAheadTarget
  /** Apply automatic gain control and a noise gate. A bot sends its file as it is. */
  levelling?: boolean
  /** It must run on while the device sleeps, so that a sleep is noticed. */
  wallClock?: () => number
}

export interface MicrophoneBlock {
  samples: Float32Array
  sampleRate: number
  /** It has waited too long to be heard. It advances the ticks, and is not sent. */
  stale?: boolean
  /** By the `wallClock`. A block that started before an unmute stays silent, however late it comes. */
  startedAt?: number
}

export interface PacketizerOptions extends CaptureOptions {
  shape: FrameShape
  sampleRate: number
  onFrame(samples: Int16Array, tick: number): void
}

/** Resamples the microphone into one frame for each server tick. Speech and the mute never affect the timing. */
export class Packetizer {
  readonly timing: SendTiming
  /** It sees the voice before the mute. */
  readonly activity: VoiceActivityDetector
  /** The time from a sample coming in until the server's frame for its tick arrives, smoothed. */
  loopMs = 0
  readonly #options: PacketizerOptions
  readonly #tickMs: number
  readonly #leveller: Leveller | undefined
  readonly #framer: Framer
  #input: { rate: number; resampler: Resampler } | undefined
  /** The tick of the frame that is being filled. It is unknown until a frame has come from the server. */
  #tick: number | undefined
  #voice = new Float64Array()
  #samplesToSkip = 0
  #samplesUntilUnmuted = Infinity
  /** Set until a block has come that began later. */
  #unmutedAt = -Infinity

  constructor(options: PacketizerOptions) {
    const { shape, sampleRate, sendAhead, levelling } = options
    this.#options = options
    this.#tickMs = (1000 * shape.frameSamples) / sampleRate
    this.#leveller = levelling ? new Leveller(sampleRate) : undefined
    this.#framer = new Framer(shape)
    this.activity = new VoiceActivityDetector(sampleRate)
    this.timing = new SendTiming(sendAhead, this.#tickMs)
  }

  get muted(): boolean {
    return this.#samplesUntilUnmuted === Infinity
  }

  set muted(muted: boolean) {
    if (muted === this.muted) return
    this.#samplesUntilUnmuted = muted ? Infinity : (UNMUTE_DELAY_MS * this.#options.sampleRate) / 1000
    this.#unmutedAt = this.#options.wallClock?.() ?? -Infinity
  }

  /** How many more of the microphone's samples the next frame needs, and how many each one after it. */
  get nextFrame(): CaptureSchedule | undefined {
    if (!this.#input) return undefined
    const { shape, sampleRate } = this.#options
    const ratio = (this.#input.rate * (1 - this.timing.rate)) / sampleRate
    return { due: ratio * (this.#framer.missing + this.#samplesToSkip), period: ratio * shape.frameSamples }
  }

  push({ samples, sampleRate: rate, startedAt = Infinity }: MicrophoneBlock): void {
    if (startedAt > this.#unmutedAt) this.#unmutedAt = -Infinity
    if (this.#input?.rate !== rate)
      this.#input = { rate, resampler: new Resampler(rate, this.#options.sampleRate) }
    const { resampler } = this.#input
    resampler.speed = 1 - this.timing.rate
    const voice = this.#resample(resampler, samples, rate)
    this.#leveller?.process(voice)
    this.activity.push(voice)
    this.#frame(voice)
  }

  #resample(resampler: Resampler, samples: Float32Array, rate: number): Float64Array {
    const most = Math.ceil((samples.length * this.#options.sampleRate) / (rate * resampler.speed)) + 1
    if (this.#voice.length < most) this.#voice = new Float64Array(2 * most)
    const voice = this.#voice
    let count = 0
    for (let i = 0; i < samples.length; i++) {
      const sample = samples[i]!
      if (Number.isFinite(sample)) resampler.push(sample)
      else resampler.push(0)
      while (!resampler.needsInput) voice[count++] = resampler.next()
    }
    return voice.subarray(0, count)
  }

  #frame(voice: Float64Array): void {
    const isCounting = this.#unmutedAt === -Infinity
    const silent = isCounting ? Math.min(voice.length, this.#samplesUntilUnmuted) : voice.length
    if (isCounting) this.#samplesUntilUnmuted -= silent
    // The mute is a bit mask, so that the work is the same with it and without.
    for (let i = 0; i < voice.length; i++) this.#pushSample(toInt16(voice[i]!) & ((silent - i - 1) >> 31))
  }

  /** `unpushedMs` is how much has been captured since the last push. */
  synchronize({ tick, sequence, arrivalMarginMs }: FrameHeader, unpushedMs = 0): void {
    const { sampleRate } = this.#options
    if (this.#tick === undefined || (tick - this.#tick) * this.#tickMs > ASLEEP_MS) this.#tick = tick + 2
    const loopMs = (this.#tick - tick) * this.#tickMs + (1000 * this.#framer.filled) / sampleRate + unpushedMs
    this.loopMs += (loopMs - this.loopMs) / 8
    if (arrivalMarginMs === undefined) return
    const stepMs = this.timing.handleFeedback(sequence, arrivalMarginMs)
    // Whole ticks change the tick number. The rest is made up by inserting silence or dropping samples.
    this.#tick = Math.max(0, this.#tick + Math.trunc(stepMs / this.#tickMs))
    const samples = ((stepMs % this.#tickMs) * sampleRate) / 1000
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
