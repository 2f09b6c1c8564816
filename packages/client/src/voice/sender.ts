import { suiteOf } from '@sotto/he-wasm'
import type { Cryptosystems } from '@sotto/he-wasm/member'
import { encodeFrame, type Settings } from '@sotto/protocol'
import { Cadence, type CadenceOptions } from './cadence.ts'
import { Keyring, OVERLAP_MS } from './keyring.ts'
import type { SenderCommand, VoiceEvent } from './voice.ts'

export interface SenderOptions extends Pick<CadenceOptions, 'lead' | 'levelling'> {
  cryptosystems: Cryptosystems
  settings: Settings
  /** For a microphone that can pause, and so is no measure of time. */
  now?: () => number
  emit(event: VoiceEvent): void
}

/** From a microphone's samples to the meeting's encrypted frames. */
export class Sender {
  readonly #options: SenderOptions
  readonly #keyring: Keyring
  readonly #cadence: Cadence
  #announced: { epoch: number; startsAt: number; at: number }[] = []
  #member = 0
  #stale = false

  constructor(options: SenderOptions) {
    const { cryptosystems, settings, lead, levelling } = options
    this.#options = options
    this.#keyring = new Keyring(cryptosystems(settings))
    this.#cadence = new Cadence({
      shape: suiteOf(settings),
      sampleRate: settings.sampleRate,
      lead,
      levelling,
      onFrame: (samples, tick) => this.#send(samples, tick),
    })
  }

  /** Whether frames have found their place in the mixer's time. */
  get settled(): boolean {
    return this.#cadence.lead.settled
  }

  handle(command: Exclude<SenderCommand, { type: 'start' }>): void {
    switch (command.type) {
      case 'keys':
        this.#announced.push({ epoch: command.keys.epoch, startsAt: command.startsAt, at: this.#now() })
        return this.#keyring.add(command.keys)
      case 'speak':
        this.#member = command.member
        this.#cadence.muted = command.muted
        return
      case 'reserve':
        this.#cadence.lead.reserveMs = command.ms
        return
      case 'arrival':
        return this.#cadence.keepTime(command.header)
    }
  }

  /** `stale` samples have waited too long to be heard. They keep the count of ticks, and cost no encryption. */
  push(samples: Float32Array, rate: number, stale = false): void {
    this.#stale = stale
    this.#cadence.push(samples, rate)
  }

  close(): void {
    this.#keyring.close()
  }

  #now(): number {
    return this.#options.now?.() ?? 0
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

    const { activity, muted, lead, loopMs } = this.#cadence
    const talking = activity.speaking
    const speaking = talking && !muted
    const body = cipher.encrypt(samples, this.#member, speaking)
    const frame = encodeFrame({ epoch, tick, stamp: lead.stamp(), body })
    this.#options.emit({ type: 'frame', frame, epoch, speaking, talking, loopMs })
  }
}
