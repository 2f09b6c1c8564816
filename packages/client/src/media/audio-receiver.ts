import { FULL_SCALE } from '@sotto/audio'
import { suiteOf } from '@sotto/he-wasm'
import { type Speakers, speakersIn, type Voice } from '@sotto/he-wasm/member'
import { type Frame, NO_EPOCH, type Settings, TokenBucket } from '@sotto/protocol'
import { EpochKeyring } from './epoch-keyring.ts'
import type {
  DropReason,
  OwnVoice,
  PlayoutStream,
  ReceiveOptions,
  ReceiverCommand,
} from './media-pipeline.ts'
import { MissingVoiceDetector } from './missing-voice.ts'

/** Decryption pauses after this much audio fails its check, to slow a server's chosen-ciphertext attack. */
const MAX_FAILED_MS = 400
const BACKOFF_MS = 2000
/** Each good frame cancels this share of a failed one. */
const GOOD_FRAME_CREDIT = 0.05

/** Frames are decrypted at little more than their real rate. The burst is for those that a stall held up. */
const RATE_LIMIT = { share: 1.25, burstSeconds: 10 }
const TICKS_KEPT = 1024

const NOBODY: Speakers = { count: 0, members: [] }

/** Decrypts the mixer's frames. The results go to the speaker and the screen, and never affect what is sent. */
export class AudioReceiver {
  readonly #options: ReceiveOptions & { settings: Settings }
  readonly #keyring: EpochKeyring
  readonly #rateLimit: TokenBucket
  /** The latest ticks that decryption was tried on. None gets a second try. */
  readonly #tried = new Set<string>()
  /** This person's latest frames, by tick and sequence number. A sender that retimes itself repeats ticks. */
  readonly #own = new Map<string, Voice>()
  readonly #missing = new MissingVoiceDetector()
  #stream: PlayoutStream
  #roster: number[] = []
  #gain = 1
  #failedMs = 0
  #backoffUntil = -Infinity
  #garbled = false

  constructor(options: ReceiveOptions & { settings: Settings }) {
    const { cryptosystems, settings } = options
    const { frameSamples, overlapSamples } = suiteOf(settings)
    this.#options = options
    const shape = { frameSamples, overlapSamples }
    this.#stream = { track: 'mix', id: 0, shape, sampleRate: settings.sampleRate }
    this.#keyring = new EpochKeyring(cryptosystems(settings))
    this.#rateLimit = new TokenBucket((RATE_LIMIT.share * 1000) / settings.batchMs, RATE_LIMIT.burstSeconds)
  }

  handle(command: Exclude<ReceiverCommand, { type: 'start' | 'side-command' }>): void {
    if (command.type === 'keys') this.#keyring.add(command)
    else if (command.type === 'roster') this.#roster = command.members
    else if (command.type === 'volume') this.#gain = command.gain
    else if (command.type === 'own-voice') this.#keep(command)
    else this.#receive(command.frame)
  }

  /** Forgets the keys and begins a new stream. The backoff and the rate limit carry on. */
  reset(): void {
    this.#stream = { ...this.#stream, id: this.#stream.id + 1 }
    this.#keyring.close()
    this.#gain = 1
    this.#garbled = false
  }

  #keep({ tick, sequence, voice }: OwnVoice): void {
    if (this.#own.set(`${tick} ${sequence}`, voice).size > TICKS_KEPT)
      this.#own.delete(this.#own.keys().next().value!)
  }

  #receive({ epoch, generation, tick, mixedSequence, body }: Frame): void {
    const { batchMs } = this.#options.settings
    this.#keyring.age(batchMs)
    const now = this.#options.now()
    const key = this.#keyring.get({ epoch, generation })
    if (!key) return this.#report(NOBODY, epoch === NO_EPOCH ? undefined : 'epoch')
    if (now < this.#backoffUntil) return this.#report(NOBODY, 'check')
    const id = `${epoch} ${tick}`
    if (this.#tried.has(id) || !this.#rateLimit.take(now)) return
    if (this.#tried.add(id).size > TICKS_KEPT) this.#tried.delete(this.#tried.values().next().value!)

    const decrypted = key.cipher.decrypt(
      body,
      this.#own.get(`${tick} ${mixedSequence}`),
      key.keys.rooms && { ...key.keys.rooms, tick },
    )
    this.#own.delete(`${tick} ${mixedSequence}`)
    if (!decrypted) {
      this.#failedMs += batchMs
      if (this.#failedMs >= MAX_FAILED_MS) {
        this.#failedMs = 0
        this.#backoffUntil = now + BACKOFF_MS
        this.#garbled = true
      }
      return this.#report(NOBODY, 'check')
    }
    this.#failedMs = Math.max(0, this.#failedMs - GOOD_FRAME_CREDIT * batchMs)
    this.#garbled = false
    const samples = new Float32Array(decrypted.samples)
    for (let i = 0; i < samples.length; i++) samples[i]! *= this.#gain / FULL_SCALE
    this.#options.play(tick, samples, this.#stream, this.#missing.lacksVoice(decrypted, batchMs))
    this.#report(speakersIn(decrypted.hint, this.#roster), undefined)
  }

  #report(speakers: Speakers, dropped: DropReason | undefined): void {
    this.#options.emit({ type: 'receive-report', speakers, dropped, garbled: this.#garbled })
  }
}
