import type { Cryptosystems } from '@sotto/he-wasm/member'
import { NO_EPOCH, type Settings } from '@sotto/protocol'
import type { SendAheadTarget } from './send-timing.ts'
import { LineReceiver, type LineStream } from '../features/lines/media/line-receiver.ts'
import { LineSender } from '../features/lines/media/line-sender.ts'
import { AudioReceiver } from './audio-receiver.ts'
import { AudioSender } from './audio-sender.ts'
import type {
  LineCommand,
  ReceiverCommand,
  SenderCommand,
  MediaPipeline,
  PipelineEvent,
} from './media-pipeline.ts'

/** Nobody waits on a script's sound, so it can afford to be early and never drop any. */
const LEAD: SendAheadTarget = { marginMs: 100, slackMs: 150 }
const PUMP_MS = 10
/** Frames beyond this, waiting for a pump that does not come, are dropped. */
const MAX_INBOX = 256

/** A script's ears and mouth, at the meeting's rate. */
export interface LocalAudio {
  /** How long before its tick a frame should reach the mixer. Less means less delay, and more risk of loss. */
  sendAheadMs?: number
  /** Keep that lead as a tab does, by resampling. Delay stays low, and samples are no longer sent exactly. */
  live?: boolean
  /** Fills a block of silence with the next samples. Called only while they can be heard without a gap. */
  microphone?(samples: Float32Array, settings: Settings): void
  /** Takes a decrypted frame and its overlap, in order of arrival. */
  speaker?(tick: number, samples: Float32Array, settings: Settings): void
  /** The same for the other end of a private line, which has a rate and ticks of its own. */
  lineSpeaker?(tick: number, samples: Float32Array, stream: LineStream): void
}

export interface LocalPipelineOptions {
  cryptosystems: Cryptosystems
  audio: LocalAudio
  emit: (event: PipelineEvent) => void
  now: () => number
  /** Stands in for a sound card's clock. Gives a function that stops it. */
  every(ms: number, pump: () => void): () => void
}

/** A sender and a receiver on the calling thread. */
export class LocalMediaPipeline implements MediaPipeline {
  readonly #cryptosystems: Cryptosystems
  readonly #audio: LocalAudio
  readonly #emit: (event: PipelineEvent) => void
  readonly #now: () => number
  readonly #stopClock: () => void
  readonly #inbox: ReceiverCommand[] = []
  readonly #lineInbox: LineCommand[] = []
  readonly #lead: SendAheadTarget
  readonly #lineSender: LineSender
  readonly #lineReceiver: LineReceiver
  #running: { settings: Settings; sender: AudioSender } | undefined
  #receiver: AudioReceiver | undefined
  #mixed = false

  constructor(options: LocalPipelineOptions) {
    this.#cryptosystems = options.cryptosystems
    this.#audio = options.audio
    this.#emit = options.emit
    this.#now = options.now
    const { sendAheadMs = LEAD.marginMs, live } = options.audio
    this.#lead = { marginMs: sendAheadMs, slackMs: live ? undefined : LEAD.slackMs }
    this.#lineSender = new LineSender({ sendAhead: this.#lead, emit: options.emit })
    this.#lineReceiver = new LineReceiver({
      play: (...sound) => options.audio.lineSpeaker?.(...sound),
      emit: options.emit,
      now: options.now,
    })
    this.#stopClock = options.every(PUMP_MS, () => this.#pump())
  }

  toSender(command: SenderCommand): void {
    if (command.type === 'arrival') this.#mixed = command.header.epoch !== NO_EPOCH
    if (command.type !== 'start') return this.#running?.sender.handle(command)
    const { settings } = command
    const options = { settings, sendAhead: this.#lead, emit: this.#emit }
    this.#running?.sender.close()
    this.#running = { settings, sender: new AudioSender({ cryptosystems: this.#cryptosystems, ...options }) }
  }

  toReceiver(command: ReceiverCommand): void {
    if (command.type !== 'frame' || this.#inbox.length < MAX_INBOX) this.#inbox.push(command)
  }

  toLine(command: LineCommand): void {
    this.#lineSender.handle(command)
    if (command.type !== 'frame' || this.#lineInbox.length < MAX_INBOX) this.#lineInbox.push(command)
  }

  /** Encrypts first, so that no frame waits behind a decryption. */
  #pump(): void {
    this.#lineSender.release()
    if (this.#running) {
      const { settings, sender } = this.#running
      const samples = new Float32Array((settings.sampleRate * PUMP_MS) / 1000)
      const heard = settings.switchboard ? this.#lineSender.settled : this.#mixed && sender.settled
      if (heard) this.#audio.microphone?.(samples, settings)
      if (!settings.switchboard) sender.push(samples, settings.sampleRate)
      this.#lineSender.push(samples, settings.sampleRate)
    }
    for (let command; (command = this.#inbox.shift());) {
      if (command.type === 'start') this.#startReceiver(command.settings)
      else this.#receiver?.handle(command)
    }
    for (const command of this.#lineInbox.splice(0)) this.#lineReceiver.handle(command)
  }

  close(): void {
    this.#stopClock()
    this.#running?.sender.close()
    this.#receiver?.close()
    this.#running = this.#receiver = undefined
    this.#lineSender.close()
    this.#lineReceiver.close()
    this.#inbox.length = this.#lineInbox.length = 0
  }

  #startReceiver(settings: Settings): void {
    this.#receiver?.close()
    this.#receiver ??= new AudioReceiver({
      cryptosystems: this.#cryptosystems,
      settings,
      now: this.#now,
      play: (tick, samples) => this.#audio.speaker?.(tick, samples, settings),
      emit: this.#emit,
    })
  }
}
