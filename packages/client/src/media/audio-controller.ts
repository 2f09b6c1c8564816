import type { Speakers } from '@sotto/he-wasm/member'
import { type Frame, NO_EPOCH, type Settings } from '@sotto/protocol'
import type { SideStreamFormat } from '../transport/demultiplex.ts'
import { type AudioKeys, AudioKeyTracker } from './audio-key-tracker.ts'
import type { DropReason, MediaPipeline, PipelineEvent, ReceiverCommand, SenderCommand } from './media-pipeline.ts'

export interface AudioPlatform {
  openPipeline(emit: (event: PipelineEvent) => void): MediaPipeline
  now(): number
}

export interface AudioEvents {
  send(frame: Uint8Array<ArrayBuffer>): void
  sendSide(frame: Uint8Array<ArrayBuffer>): void
  dropped(why: DropReason): void
  /** The voice has begun to use another key. */
  rekeyed(): void
  failed(message: string): void
}

export interface AudioState {
  status: 'connecting' | 'on' | 'garbled' | 'no-key'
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
export class AudioController<Keys extends AudioKeys = AudioKeys> {
  state = SILENT
  settings: Settings | undefined
  loopMs = 0
  /** This person is on a private line, or has not yet come back from one. */
  ducked = false
  /** For how long there has been no voice at the microphone, muted or not. */
  quietMs = 0
  /** Present once a feature has attached a side stream. */
  sideFormat: SideStreamFormat | undefined
  readonly keys: AudioKeyTracker<Keys>
  readonly #platform: AudioPlatform
  readonly #pipeline: MediaPipeline
  readonly #events: AudioEvents
  #started = false
  #mutedTalkMs = 0
  #behindShare = 0
  #latest = SILENT
  #mixerEpoch = NO_EPOCH
  #keylessSince: number | undefined

  constructor(platform: AudioPlatform, events: AudioEvents) {
    this.#platform = platform
    this.#events = events
    this.#pipeline = platform.openPipeline((event) => this.#handleEvent(event))
    this.keys = new AudioKeyTracker((command) => this.#toBoth(command))
  }

  /** Starts muted, and with no keys unless the seat is `restored`. It does nothing while a start still holds. */
  start(settings: Settings, restored = false): void {
    if (this.#started) return
    this.settings = settings
    this.#started = true
    this.#toBoth({ type: 'start', settings })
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

  addKeys(keys: Keys, startsAt: number | undefined): void {
    if (this.#started) this.keys.add(keys, startsAt, this.#platform.now())
  }

  setMicrophone(member: number, muted: boolean, listenOnly = false): void {
    this.#pipeline.toSender({ type: 'microphone', member, muted, listenOnly })
  }

  /** Whether a side stream can run: the audio has started, and this platform's pipeline has one. */
  get carriesSideStream(): boolean {
    return this.#started && (this.#pipeline.hasSideStream ?? false)
  }

  /** Accepts a side stream's frames. Returns the function that sends a command to both its halves. */
  attachSideStream(format: SideStreamFormat): (command: unknown) => void {
    this.sideFormat = format
    return (command) => this.#toBoth({ type: 'side-command', command })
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

  receive(frame: Frame, side: boolean): void {
    if (side ? !this.#pipeline.hasSideStream : !this.#started) return
    const { body: _, ...header } = frame
    if (!side) this.#followMixerEpoch(header.epoch)
    this.#pipeline.toSender({ type: 'arrival', header, side })
    this.#pipeline.toReceiver({ type: 'frame', frame, side })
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

  #toBoth(command: SenderCommand & ReceiverCommand): void {
    this.#pipeline.toSender(command)
    this.#pipeline.toReceiver(command)
  }

  #followMixerEpoch(epoch: number): void {
    const now = this.#platform.now()
    const { inUse } = this.keys
    this.#mixerEpoch = epoch
    this.keys.handleMixerEpoch(epoch, now)
    if (this.keys.inUse !== inUse) this.#events.rekeyed()
    const keyless = epoch !== NO_EPOCH && !this.keys.has(epoch)
    this.#keylessSince = keyless ? (this.#keylessSince ?? now) : undefined
  }

  #handleEvent(event: PipelineEvent): void {
    if (event.type === 'failed') return this.#events.failed(event.message)
    if (!this.#started) return
    if (event.type === 'side-frame') return this.#events.sendSide(event.frame)
    this.#behindShare += (Number(event.type === 'overrun') - this.#behindShare) / TOO_SLOW.frames
    this.#latest = { ...this.#latest, tooSlow: this.#behindShare > TOO_SLOW.share }
    if (event.type === 'overrun') return
    if (event.type === 'frame') {
      const { frame, serial, speaking, voiceDetected, loopMs } = event
      if (this.keys.handleFrameSent(serial)) this.#events.rekeyed()
      this.#events.send(frame)
      this.quietMs = voiceDetected ? 0 : this.quietMs + this.settings!.batchMs
      this.loopMs = loopMs
      this.#mutedTalkMs = voiceDetected && !speaking ? this.#mutedTalkMs + this.settings!.batchMs : 0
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
