import type { Speakers } from '@sotto/he-wasm/member'
import { type Frame, NO_EPOCH, type Settings } from '@sotto/protocol'
import type { Platform } from '../platform.ts'
import type { HeldKeys } from '../session/member/member.ts'
import type { MeetingView } from '../view.ts'
import { AudioKeyTracker } from './audio-key-tracker.ts'
import type { LineCommand, MediaPipeline, PipelineEvent } from './media-pipeline.ts'

export interface AudioEvents {
  send(frame: Uint8Array<ArrayBuffer>): void
  sendPacket(frame: Uint8Array<ArrayBuffer>): void
  dropped(why: 'epoch' | 'check'): void
  /** The voice has begun to use another key. */
  rekeyed(): void
  failed(message: string): void
}

export interface AudioState {
  status: MeetingView['sound']
  speaking: boolean
  /** Into a closed microphone, and for longer than a cough. */
  talkingMuted: boolean
  /** This device has lately had to give up many frames. */
  tooSlow: boolean
  speakers: Speakers
}

/** Beyond a small meeting, masks keep a leader's processor and uplink busy for seconds. Its frames leave earlier for that. */
const SMALL_MEETING = 8
const LEADER_RESERVE_MS = 70

/** A frame can overtake the snapshot that announces its epoch, but not by this much. */
const KEYLESS_MS = 1500
const TALKING_MUTED_MS = 1200
/** The share of frames given up, as a mean over about so many, at which a device is too slow. */
const TOO_SLOW = { share: 0.15, frames: 200 }

/** The meeting under a private call: 18 dB down. */
const ASIDE_GAIN = 1 / 8

const SILENT: AudioState = {
  status: 'connecting',
  speaking: false,
  talkingMuted: false,
  tooSlow: false,
  speakers: { count: 0, members: [] },
}

/** Carries frames between the link and the voice, and keeps what the screen shows of them. */
export class AudioController {
  state = SILENT
  settings: Settings | undefined
  loopMs = 0
  /** This person is on a private line, or has not yet come back from one. */
  ducked = false
  /** For how long there has been no voice at the microphone, muted or not. */
  quietMs = 0
  readonly keys: AudioKeyTracker
  readonly #platform: Platform
  readonly #pipeline: MediaPipeline
  readonly #events: AudioEvents
  #started = false
  #mutedTalkMs = 0
  #behindShare = 0
  #latest = SILENT
  #mixerEpoch = NO_EPOCH
  #keylessSince: number | undefined

  constructor(platform: Platform, events: AudioEvents) {
    this.#platform = platform
    this.#events = events
    this.#pipeline = platform.openPipeline((event) => this.#handleEvent(event))
    this.keys = new AudioKeyTracker((command) => {
      this.#pipeline.toSender(command)
      this.#pipeline.toReceiver(command)
    })
  }

  /** Starts muted, and with no keys unless the seat is `restored`. It does nothing while a start still holds. */
  start(settings: Settings, restored = false): void {
    if (this.#started) return
    this.settings = settings
    this.#started = true
    this.#pipeline.toSender({ type: 'start', settings })
    this.#pipeline.toReceiver({ type: 'start', settings })
    if (this.ducked) this.#sendVolume()
    if (restored) this.keys.reinstall(this.#platform.now())
    else this.keys.clear()
  }

  stop(): void {
    this.#started = false
    this.#mixerEpoch = NO_EPOCH
    this.quietMs = 0
    this.#keylessSince = undefined
    this.state = this.#latest = SILENT
  }

  /** For how long the mixer has used a key that this person lacks. It is known from headers alone. */
  get keylessMs(): number {
    return this.#platform.now() - (this.#keylessSince ?? this.#platform.now())
  }

  addKeys(keys: HeldKeys, startsAt: number | undefined): void {
    if (this.#started) this.keys.add(keys, startsAt, this.#platform.now())
  }

  setMicrophone(member: number, muted: boolean, listenOnly = false): void {
    this.#pipeline.toSender({ type: 'speak', member, muted, listenOnly })
  }

  get hasLine(): boolean {
    return this.#started && this.#pipeline.toLine !== undefined
  }

  toLine(command: LineCommand): void {
    this.#pipeline.toLine?.(command)
  }

  setDucked(aside: boolean): void {
    if (aside === this.ducked) return
    this.ducked = aside
    this.#sendVolume()
  }

  #sendVolume(): void {
    this.#pipeline.toReceiver({ type: 'volume', gain: this.ducked ? ASIDE_GAIN : 1 })
  }

  setRoster(members: number[], leading: boolean): void {
    this.#pipeline.toSender({
      type: 'reserve',
      ms: leading && members.length > SMALL_MEETING ? LEADER_RESERVE_MS : 0,
    })
    this.#pipeline.toReceiver({ type: 'roster', members })
  }

  receive(frame: Frame): void {
    if (!this.#started) return
    const { body: _, ...header } = frame
    this.#mixerEpoch = header.epoch
    const now = this.#platform.now()
    const { inUse } = this.keys
    this.keys.handleMixerEpoch(header.epoch, now)
    if (this.keys.inUse !== inUse) this.#events.rekeyed()
    const keyless = header.epoch !== NO_EPOCH && !this.keys.has(header.epoch)
    this.#keylessSince = keyless ? (this.#keylessSince ?? now) : undefined
    this.#pipeline.toSender({ type: 'arrival', header })
    this.#pipeline.toReceiver({ type: 'frame', frame })
  }

  /**
   * Brings `state` up to date. A redraw takes time, and a server could see a message that it holds up. So the caller
   * does this at a fixed pace and redraws each time, whoever speaks and whatever has failed to decrypt.
   */
  refresh(): void {
    this.state = this.#latest
    if (this.#started) this.keys.expire(this.#platform.now())
  }

  close(): void {
    this.stop()
    this.keys.clear()
    this.#pipeline.close()
  }

  #handleEvent(event: PipelineEvent): void {
    if (event.type === 'failed') return this.#events.failed(event.message)
    if (!this.#started) return
    if (event.type === 'packet') return this.#events.sendPacket(event.frame)
    this.#behindShare += (Number(event.type === 'behind') - this.#behindShare) / TOO_SLOW.frames
    this.#latest = { ...this.#latest, tooSlow: this.#behindShare > TOO_SLOW.share }
    if (event.type === 'behind') return
    if (event.type === 'frame') {
      const { frame, serial, speaking, talking, loopMs } = event
      if (this.keys.handleFrameSent(serial)) this.#events.rekeyed()
      this.#events.send(frame)
      this.quietMs = talking ? 0 : this.quietMs + this.settings!.batchMs
      this.loopMs = loopMs
      this.#mutedTalkMs = talking && !speaking ? this.#mutedTalkMs + this.settings!.batchMs : 0
      this.#latest = { ...this.#latest, speaking, talkingMuted: this.#mutedTalkMs > TALKING_MUTED_MS }
      return
    }
    if (event.dropped) this.#events.dropped(event.dropped)
    const status = this.#statusWith(event.garbled)
    this.#latest = { ...this.#latest, status, speakers: event.speakers }
  }

  #statusWith(garbled: boolean): AudioState['status'] {
    if (this.keylessMs > KEYLESS_MS) return 'no-key'
    if (garbled) return 'garbled'
    return this.#mixerEpoch === NO_EPOCH || !this.keys.inUse ? 'connecting' : 'on'
  }
}
