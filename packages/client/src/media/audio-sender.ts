import { suiteOf } from '@sotto/he-wasm'
import { encodeFrame, type Settings } from '@sotto/protocol'
import { EpochKeyring, KEY_OVERLAP_MS } from './epoch-keyring.ts'
import { ABSENCE_MS, type SenderCommand, type SendOptions } from './media-pipeline.ts'
import { Packetizer } from './packetizer.ts'

/** Encrypts the microphone's samples into frames for the mixer, one for each tick, whether muted or not. */
export class AudioSender {
  readonly #options: SendOptions & { settings: Settings }
  readonly #keyring: EpochKeyring
  readonly #packetizer: Packetizer
  #member = 0
  #listenOnly = false
  #pushedAt: number
  #stale = false

  constructor(options: SendOptions & { settings: Settings }) {
    const { cryptosystems, settings } = options
    this.#options = options
    this.#pushedAt = options.wallClock?.() ?? 0
    this.#keyring = new EpochKeyring(cryptosystems(settings))
    this.#packetizer = new Packetizer({
      ...options,
      shape: suiteOf(settings),
      sampleRate: settings.sampleRate,
      onFrame: (samples, tick) => this.#send(samples, tick),
    })
  }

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

  push(samples: Float32Array, rate: number, stale = false): void {
    const now = this.#options.wallClock?.() ?? 0
    const pauseMs = now - this.#pushedAt
    if (pauseMs > KEY_OVERLAP_MS) this.#keyring.age(pauseMs)
    // After a long sleep this thread can run before the page does. It stays muted until the page unmutes it.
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

    const { activity, muted, timing, loopMs } = this.#packetizer
    const voiceDetected = activity.speaking
    const speaking = voiceDetected && !muted
    const body = cipher.encrypt(samples, this.#member, speaking)
    const frame = encodeFrame({ epoch, tick, sequence: timing.nextSequence(), body })
    this.#options.emit({ type: 'frame', frame, serial, speaking, voiceDetected, loopMs })
  }
}
