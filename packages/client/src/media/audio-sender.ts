import { suiteOf } from '@sotto/he-wasm'
import { encodeFrame, type Settings } from '@sotto/protocol'
import { type CaptureSchedule, LONGEST_BLOCK_MS } from './capture-schedule.ts'
import { EpochKeyring, KEY_OVERLAP_MS } from './epoch-keyring.ts'
import { ABSENCE_MS, type SenderCommand, type SendOptions } from './media-pipeline.ts'
import { type MicrophoneBlock, Packetizer } from './packetizer.ts'
import type { Audibility, PadSchedule } from './pad-schedule.ts'

type AudioSenderOptions = SendOptions & { settings: Settings; pads: PadSchedule }

/** Encrypts the microphone's samples into frames for the mixer, one for each tick, whether muted or not. */
export class AudioSender {
  readonly #options: AudioSenderOptions
  readonly #keyring: EpochKeyring
  readonly #packetizer: Packetizer
  #member = 0
  #listenOnly = false
  #audibility: Audibility = 'nobody'
  #pushedAt: number
  #stale = false

  constructor(options: AudioSenderOptions) {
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

  get nextFrame(): CaptureSchedule | undefined {
    return this.#packetizer.nextFrame
  }

  handle(command: Exclude<SenderCommand, { type: 'start' | 'side-command' }>): void {
    switch (command.type) {
      case 'keys':
        return this.#keyring.add(command)
      case 'microphone':
        this.#member = command.member
        this.#listenOnly = command.listenOnly ?? false
        this.#audibility = command.audibility
        this.#packetizer.muted = command.muted
        return
      case 'reserve':
        this.#packetizer.timing.reserveMs = command.ms
        return
      case 'headroom':
        this.#packetizer.timing.headroomMs = command.ms
        return
      case 'arrival': {
        const unpushedMs = Math.min(LONGEST_BLOCK_MS, (this.#options.wallClock?.() ?? 0) - this.#pushedAt)
        return this.#packetizer.synchronize(command.header, unpushedMs)
      }
    }
  }

  push(block: MicrophoneBlock): void {
    const now = this.#options.wallClock?.() ?? 0
    const pauseMs = now - this.#pushedAt
    if (pauseMs > KEY_OVERLAP_MS) this.#keyring.age(pauseMs)
    // After a long sleep this thread can run before the page does. It stays muted until the page unmutes it.
    if (pauseMs > ABSENCE_MS) this.#packetizer.muted = true
    this.#pushedAt = now
    this.#stale = block.stale ?? false
    this.#packetizer.push(block)
  }

  close(): void {
    this.#keyring.close()
  }

  #send(samples: Int16Array, tick: number): void {
    this.#keyring.age(this.#options.settings.batchMs)
    const key = this.#keyring.forTick(tick)
    if (!key || this.#listenOnly) return
    const {
      keys: { epoch, generation, rooms, senders },
      serial,
      cipher,
    } = key
    if (this.#stale) return this.#options.emit({ type: 'overrun' })

    const { activity, muted, timing, loopMs } = this.#packetizer
    const pad = rooms && this.#options.pads.padFor(rooms, tick, this.#audibility)
    const isAudible = pad?.applied ?? true
    const voiceDetected = activity.speaking
    const speaking = voiceDetected && !muted && isAudible
    const voice = {
      samples: samples.map((sample) => sample * Number(isAudible)),
      member: this.#member,
      speaking,
      place: pad?.place,
    }
    const sequence = timing.nextSequence()
    const frame = encodeFrame({
      epoch,
      generation,
      tick,
      sequence,
      body: cipher.encrypt(voice.samples, voice.member, speaking, pad, senders),
    })
    this.#options.toReceiver({ type: 'own-voice', tick, sequence, voice })
    this.#options.emit({ type: 'frame', frame, serial, speaking, voiceDetected, loopMs })
  }
}
