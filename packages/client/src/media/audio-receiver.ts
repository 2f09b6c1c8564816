import { FULL_SCALE } from '@sotto/audio'
import { suiteOf } from '@sotto/he-wasm'
import { type Cryptosystems, type Speakers, speakersIn } from '@sotto/he-wasm/member'
import { type Frame, NO_EPOCH, type Settings, TokenBucket } from '@sotto/protocol'
import { EpochKeyring } from './epoch-keyring.ts'
import type { DropReason, Play, PlayoutStream, ReceiverCommand, PipelineEvent } from './media-pipeline.ts'

/** After about this much failed sound, decryption rests, which slows anyone who probes the key through the user. */
const FAILURES_MS = 400
const REST_MS = 2000
/** A good frame makes up for this share of a failed one. */
const FORGIVENESS = 0.05

/** Frames are decrypted at little more than their real rate, with a burst for those that a stall has held up. */
const PACE = { share: 1.25, burstSeconds: 10 }
const TICKS_KEPT = 1024

const NOBODY: Speakers = { count: 0, members: [] }

export interface AudioReceiverOptions {
  cryptosystems: Cryptosystems
  settings: Settings
  /** A steady clock. The server decides when frames come, so they are no measure of time. */
  now: () => number
  play: Play
  emit: (event: PipelineEvent) => void
}

/** From the mixer's frames to sound. What it finds goes to the speaker and the screen, and nowhere else. */
export class AudioReceiver {
  readonly #options: AudioReceiverOptions
  readonly #keyring: EpochKeyring
  readonly #pace: TokenBucket
  /** The latest ticks that have been decrypted. None gets a second try. */
  readonly #tried = new Set<string>()
  #stream: PlayoutStream
  #roster: number[] = []
  #gain = 1
  #failedMs = 0
  #restUntil = -Infinity
  #garbled = false

  constructor(options: AudioReceiverOptions) {
    const { frameSamples, overlapSamples } = suiteOf(options.settings)
    this.#options = options
    this.#stream = { shape: { frameSamples, overlapSamples }, sampleRate: options.settings.sampleRate }
    this.#keyring = new EpochKeyring(options.cryptosystems(options.settings))
    this.#pace = new TokenBucket((PACE.share * 1000) / options.settings.batchMs, PACE.burstSeconds)
  }

  handle(command: Exclude<ReceiverCommand, { type: 'start' | 'side-command' }>): void {
    if (command.type === 'keys') this.#keyring.add(command)
    else if (command.type === 'roster') this.#roster = command.members
    else if (command.type === 'volume') this.#gain = command.gain
    else this.#receive(command.frame)
  }

  /** It forgets its keys, and can be given others. The rest and the pace go on, so that a forced reconnection ends neither. */
  reset(): void {
    this.#stream = { ...this.#stream }
    this.#keyring.close()
    this.#gain = 1
    this.#garbled = false
  }

  #receive({ epoch, tick, body }: Frame): void {
    const { batchMs } = this.#options.settings
    this.#keyring.age(batchMs)
    const now = this.#options.now()
    const cipher = this.#keyring.get(epoch)?.cipher
    if (!cipher) return this.#report(NOBODY, epoch === NO_EPOCH ? undefined : 'epoch')
    if (now < this.#restUntil) return this.#report(NOBODY, 'check')
    const name = `${epoch} ${tick}`
    if (this.#tried.has(name) || !this.#pace.take(now)) return
    if (this.#tried.add(name).size > TICKS_KEPT) this.#tried.delete(this.#tried.values().next().value!)

    const heard = cipher.decrypt(body)
    if (!heard) {
      this.#failedMs += batchMs
      if (this.#failedMs >= FAILURES_MS)
        [this.#failedMs, this.#restUntil, this.#garbled] = [0, now + REST_MS, true]
      return this.#report(NOBODY, 'check')
    }
    this.#failedMs = Math.max(0, this.#failedMs - FORGIVENESS * batchMs)
    this.#garbled = false
    this.#options.play(
      tick,
      new Float32Array(heard.samples).map((sample) => (this.#gain * sample) / FULL_SCALE),
      this.#stream,
    )
    this.#report(speakersIn(heard.hint, this.#roster), undefined)
  }

  #report(speakers: Speakers, dropped: DropReason | undefined): void {
    this.#options.emit({ type: 'receive-report', speakers, dropped, garbled: this.#garbled })
  }
}
