import { FULL_SCALE } from '@sotto/audio'
import { type Cryptosystems, type Speakers, speakersIn } from '@sotto/he-wasm/member'
import { type Frame, NO_EPOCH, type Settings } from '@sotto/protocol'
import { Keyring } from './keyring.ts'
import type { ReceiverCommand, VoiceEvent } from './voice.ts'

/** After about this much failed sound, decryption rests, which slows anyone who probes the key through the user. */
const FAILURES_MS = 400
const REST_MS = 2000
/** A good frame makes up for this share of a failed one. */
const FORGIVENESS = 0.05

const NOBODY: Speakers = { count: 0, members: [] }

export interface ReceiverOptions {
  cryptosystems: Cryptosystems
  settings: Settings
  /** Takes a frame and its overlap. A sum may be beyond ±1. */
  play(tick: number, samples: Float32Array<ArrayBuffer>): void
  emit(event: VoiceEvent): void
}

/** From the mixer's frames to sound. What it finds goes to the speaker and the screen, and nowhere else. */
export class Receiver {
  readonly #options: ReceiverOptions
  readonly #keyring: Keyring
  #roster: number[] = []
  #gain = 1
  #failedMs = 0
  #restMs = 0
  #garbled = false

  constructor(options: ReceiverOptions) {
    this.#options = options
    this.#keyring = new Keyring(options.cryptosystems(options.settings))
  }

  handle(command: Exclude<ReceiverCommand, { type: 'start' }>): void {
    if (command.type === 'keys') this.#keyring.add(command.keys)
    else if (command.type === 'roster') this.#roster = command.members
    else if (command.type === 'volume') this.#gain = command.gain
    else this.#receive(command.frame)
  }

  close(): void {
    this.#keyring.close()
  }

  #receive({ epoch, tick, body }: Frame): void {
    const { batchMs } = this.#options.settings
    this.#keyring.age(batchMs)
    const cipher = this.#keyring.get(epoch)
    if (!cipher) return this.#report(NOBODY, epoch === NO_EPOCH ? undefined : 'epoch')
    if (this.#restMs > 0) {
      this.#restMs -= batchMs
      return this.#report(NOBODY, 'check')
    }

    const heard = cipher.decrypt(body)
    if (!heard) {
      this.#failedMs += batchMs
      if (this.#failedMs >= FAILURES_MS) [this.#failedMs, this.#restMs, this.#garbled] = [0, REST_MS, true]
      return this.#report(NOBODY, 'check')
    }
    this.#failedMs = Math.max(0, this.#failedMs - FORGIVENESS * batchMs)
    this.#garbled = false
    this.#options.play(
      tick,
      new Float32Array(heard.samples).map((sample) => (this.#gain * sample) / FULL_SCALE),
    )
    this.#report(speakersIn(heard.hint, this.#roster), undefined)
  }

  #report(speakers: Speakers, dropped: 'epoch' | 'check' | undefined): void {
    this.#options.emit({ type: 'heard', speakers, dropped, garbled: this.#garbled })
  }
}
