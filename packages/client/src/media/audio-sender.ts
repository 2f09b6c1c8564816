import { suiteOf } from '@sotto/he-wasm'
import type { Cryptosystems } from '@sotto/he-wasm/member'
import { encodeFrame, type Settings } from '@sotto/protocol'
import { Packetizer, type CaptureOptions } from './packetizer.ts'
import { EpochKeyring, KEY_OVERLAP_MS } from './epoch-keyring.ts'
import { ABSENCE_MS, type SenderCommand, type PipelineEvent } from './media-pipeline.ts'

export interface AudioSenderOptions extends CaptureOptions {
  cryptosystems: Cryptosystems
  settings: Settings
  /** For a device that can sleep. It must be a clock that goes on meanwhile. */
  wallClock?: () => number
  emit(event: PipelineEvent): void
}

/** From a microphone's samples to the meeting's encrypted frames. */
export class AudioSender {
  readonly #options: AudioSenderOptions
  readonly #keyring: EpochKeyring
  readonly #packetizer: Packetizer
  #member = 0
  #listenOnly = false
  #pushedAt: number
  #stale = false

  constructor(options: AudioSenderOptions) {
    const { cryptosystems, settings, sendAhead: lead, levelling } = options
    this.#options = options
    this.#pushedAt = options.wallClock?.() ?? 0
    this.#keyring = new EpochKeyring(cryptosystems(settings))
    this.#packetizer = new Packetizer({
      shape: suiteOf(settings),
      sampleRate: settings.sampleRate,
      sendAhead: lead,
      levelling,
      onFrame: (samples, tick) => this.#send(samples, tick),
    })
  }

  /** Whether frames have found their place in the mixer's time. */
  get settled(): boolean {
    return this.#packetizer.timing.settled
  }

  handle(command: Exclude<SenderCommand, { type: 'start' | 'side-command' }>): void {
    switch (command.type) {
      case 'keys':
        return this.#keyring.add(command)
      case 'microphone':
        this.#member = command.member
        this.#listenOnly = command.listenOnly ?? false
        this.#packetizer.muted = command.muted
        return
      case 'reserve':
        this.#packetizer.timing.reserveMs = command.ms
        return
      case 'arrival':
        return this.#packetizer.synchronize(command.header)
    }
  }

  /** `stale` samples have waited too long to be heard. They keep the count of ticks, and cost no encryption. */
  push(samples: Float32Array, rate: number, stale = false): void {
    const now = this.#options.wallClock?.() ?? 0
    const pauseMs = now - this.#pushedAt
    if (pauseMs > KEY_OVERLAP_MS) this.#keyring.age(pauseMs)
    // On waking, this thread can run before the page has noticed. It stays muted until the page says otherwise.
    if (pauseMs > ABSENCE_MS) this.#packetizer.muted = true
    this.#pushedAt = now
    this.#stale = stale
    this.#packetizer.push(samples, rate)
  }

  close(): void {
    this.#keyring.close()
  }

  #send(samples: Int16Array, tick: number): void {
    this.#keyring.age(this.#options.settings.batchMs)
    const key = this.#keyring.forTick(tick)
    if (!key || this.#listenOnly) return
    const { epoch, serial, cipher } = key
    if (this.#stale) return this.#options.emit({ type: 'overrun' })

    const { activity, muted, timing: lead, loopMs } = this.#packetizer
    const voiceDetected = activity.speaking
    const speaking = voiceDetected && !muted
    const body = cipher.encrypt(samples, this.#member, speaking)
    const frame = encodeFrame({ epoch, tick, sequence: lead.sequence(), body })
    this.#options.emit({ type: 'frame', frame, serial, speaking, voiceDetected, loopMs })
  }
}
