import { Framer, Leveller, Resampler, toInt16, VoiceActivity } from '@sotto/audio'
import { suiteOf } from '@sotto/he-wasm'
import type { Cryptosystems } from '@sotto/he-wasm/member'
import { encodeFrame, type FrameHeader, type Settings } from '@sotto/protocol'
import { Keyring, OVERLAP_MS } from './keyring.ts'
import { type LeadGoal, LeadTracker } from './lead.ts'
import type { SenderCommand, VoiceEvent } from './voice.ts'

/** The mixer's reports of lateness reach only so far. A sender further behind than this has been asleep. */
const ASLEEP_MS = 10_000

export interface SenderOptions {
  cryptosystems: Cryptosystems
  settings: Settings
  lead: LeadGoal
  /** Level the voice and gate its noise. A file is sent as it is. */
  levelling?: boolean
  /** For a microphone that can pause, and so is no measure of time. */
  now?: () => number
  emit(event: VoiceEvent): void
}

/**
 * From a microphone's samples to encrypted frames. The microphone's clock and the mixer's reports decide when
 * a frame leaves. What the samples hold, and whether they are muted, decide nothing.
 */
export class Sender {
  readonly #options: SenderOptions
  readonly #keyring: Keyring
  readonly #leveller: Leveller | undefined
  readonly #framer: Framer
  readonly #activity: VoiceActivity
  readonly #lead: LeadTracker
  #input: { rate: number; resampler: Resampler } | undefined
  #announced: { epoch: number; startsAt: number; at: number }[] = []
  #tick: number | undefined
  #member = 0
  #gain = 0
  #samplesToSkip = 0
  #stale = false
  #loopMs = 0

  constructor(options: SenderOptions) {
    const { cryptosystems, settings, lead, levelling } = options
    this.#options = options
    this.#keyring = new Keyring(cryptosystems(settings))
    this.#leveller = levelling ? new Leveller(settings.sampleRate) : undefined
    this.#framer = new Framer(suiteOf(settings))
    this.#activity = new VoiceActivity(settings.sampleRate)
    this.#lead = new LeadTracker(lead, settings.batchMs)
  }

  /** Whether frames have found their place in the mixer's time. */
  get settled(): boolean {
    return this.#lead.settled
  }

  handle(command: Exclude<SenderCommand, { type: 'start' }>): void {
    switch (command.type) {
      case 'keys':
        this.#announced.push({ epoch: command.keys.epoch, startsAt: command.startsAt, at: this.#now() })
        return this.#keyring.add(command.keys)
      case 'speak':
        this.#member = command.member
        this.#gain = Number(!command.muted)
        return
      case 'reserve':
        this.#lead.reserveMs = command.ms
        return
      case 'arrival':
        return this.#keepTime(command.header)
    }
  }

  /** `stale` samples have waited too long to be heard. They keep the count of ticks, and cost no encryption. */
  push(samples: Float32Array, rate: number, stale = false): void {
    if (this.#input?.rate !== rate)
      this.#input = { rate, resampler: new Resampler(rate, this.#options.settings.sampleRate) }
    const { resampler } = this.#input
    resampler.speed = 1 - this.#lead.rate
    this.#stale = stale
    for (const sample of samples) {
      resampler.push(Number.isFinite(sample) ? sample : 0)
      while (!resampler.hungry) {
        const raw = resampler.next()
        const voice = this.#leveller?.process(raw) ?? raw
        this.#activity.push(voice)
        this.#pushSample(toInt16(voice * this.#gain))
      }
    }
  }

  close(): void {
    this.#keyring.close()
  }

  #now(): number {
    return this.#options.now?.() ?? 0
  }

  #keepTime({ tick, stamp, leadMs }: FrameHeader): void {
    const { batchMs, sampleRate } = this.#options.settings
    if (this.#tick === undefined || (tick - this.#tick) * batchMs > ASLEEP_MS) this.#tick = tick + 2
    const loopMs = (this.#tick - tick) * batchMs + (1000 * this.#framer.filled) / sampleRate
    this.#loopMs += (loopMs - this.#loopMs) / 8
    if (leadMs === undefined) return
    const stepMs = this.#lead.report(stamp, leadMs)
    this.#tick = Math.max(0, this.#tick + Math.trunc(stepMs / batchMs))
    const samples = ((stepMs % batchMs) * sampleRate) / 1000
    this.#samplesToSkip += Math.max(0, -samples)
    for (let i = 0; i < samples; i++) this.#pushSample(0)
  }

  #pushSample(sample: number): void {
    if (this.#samplesToSkip > 0) {
      this.#samplesToSkip--
      return
    }
    const frame = this.#framer.push(sample)
    if (frame && this.#tick !== undefined) this.#send(frame, this.#tick++)
  }

  #send(samples: Int16Array, tick: number): void {
    // Once an epoch has begun there is no way back to an older key, whatever ticks the server names.
    const begun = this.#announced.findLast(
      ({ startsAt, at }) => startsAt <= tick || this.#now() - at > OVERLAP_MS,
    )
    this.#keyring.dropBefore(begun?.epoch ?? 0)
    this.#keyring.age(this.#options.settings.batchMs)
    const epoch = this.#keyring.oldestEpoch
    this.#announced = this.#announced.filter((later) => later.epoch > epoch)
    const cipher = this.#keyring.get(epoch)
    if (!cipher) return
    if (this.#stale) return this.#options.emit({ type: 'behind' })

    const talking = this.#activity.speaking
    const speaking = talking && this.#gain > 0
    const body = cipher.encrypt(samples, this.#member, speaking)
    const frame = encodeFrame({ epoch, tick, stamp: this.#lead.stamp(), body })
    this.#options.emit({ type: 'frame', frame, epoch, speaking, talking, loopMs: this.#loopMs })
  }
}
