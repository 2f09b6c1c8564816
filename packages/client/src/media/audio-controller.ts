import type { Speakers } from '@sotto/he-wasm/member'
import { type Frame, NO_EPOCH, type OfType, type Settings } from '@sotto/protocol'
import type { SideStreamFormat } from '../transport/demultiplex.ts'
import { type AudioKeys, AudioKeyTracker } from './audio-key-tracker.ts'
import type { KeyLabel } from './epoch-keyring.ts'
import type {
  CommonCommand,
  DropReason,
  MediaPipeline,
  PipelineEvent,
  SenderCommand,
} from './media-pipeline.ts'

/** In a larger meeting, masks keep the leader's processor and uplink busy for seconds, so it sends earlier. */
const SMALL_MEETING = 8
const LEADER_RESERVE_MS = 70
/** A frame can overtake the snapshot that announces its epoch, so a key counts as missing only after this. */
const KEYLESS_MS = 1500
/** Longer than a cough. */
const TALKING_MUTED_MS = 1200
/** A device is too slow when it skips this share of frames, as a moving average over so many. */
const TOO_SLOW = { share: 0.15, frames: 200 }
/** 18 dB down. */
const DUCKED_GAIN = 1 / 8

export interface AudioPlatform {
  openPipeline(emit: (event: PipelineEvent) => void): MediaPipeline
  now(): number
}

export interface AudioEvents {
  send(frame: Uint8Array<ArrayBuffer>): void
  sendSide(frame: Uint8Array<ArrayBuffer>): void
  dropped(why: DropReason): void
  rekeyed(): void
  failed(message: string): void
}

export interface AudioState {
  status: 'connecting' | 'on' | 'garbled' | 'no-key'
  speaking: boolean
  talkingMuted: boolean
  tooSlow: boolean
  speakers: Speakers
}

const INITIAL_STATE: AudioState = {
  status: 'connecting',
  speaking: false,
  talkingMuted: false,
  tooSlow: false,
  speakers: { count: 0, members: [] },
}

/** The session's handle on the media pipeline: keys, mute and frames go in, and frames and `state` come out. */
export class AudioController<Keys extends AudioKeys = AudioKeys> {
  /** As of the last `refresh`. */
  state = INITIAL_STATE
  settings: Settings | undefined
  /** The time from a sample entering the sender until the mix of its tick arrives. */
  loopMs = 0
  /** The meeting plays quietly, under the side stream. */
  ducked = false
  /** How long there has been no voice at the microphone, muted or not. */
  quietMs = 0
  sideFormat: SideStreamFormat | undefined
  readonly keys = new AudioKeyTracker<Keys>((command) => this.#toBoth(command))
  readonly #platform: AudioPlatform
  readonly #pipeline: MediaPipeline
  readonly #events: AudioEvents
  #started = false
  #latest = INITIAL_STATE
  #talkingMutedMs = 0
  #overrunShare = 0
  #mixerEpoch = NO_EPOCH
  #keylessSince: number | undefined

  constructor(platform: AudioPlatform, events: AudioEvents) {
    this.#platform = platform
    this.#events = events
    this.#pipeline = platform.openPipeline((event) => this.#handleEvent(event))
  }

  /** How long the mixer has used a key that this client lacks. It is known from frame headers alone. */
  get keylessMs(): number {
    return this.#keylessSince === undefined ? 0 : this.#platform.now() - this.#keylessSince
  }

  get carriesSideStream(): boolean {
    return this.#started && (this.#pipeline.hasSideStream ?? false)
  }

  /** Starts muted, unless already started. Only a seat that the server has `restored` keeps its keys. */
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
    this.state = this.#latest = INITIAL_STATE
  }

  /** Accepts a side stream's frames. Returns the function that sends a command to both its halves. */
  attachSideStream(format: SideStreamFormat): (command: unknown) => void {
    this.sideFormat = format
    return (command) => this.#toBoth({ type: 'side-command', command })
  }

  addKeys(keys: Keys, startsAt: number | undefined): void {
    if (this.#started) this.keys.add(keys, startsAt, this.#platform.now())
  }

  setMicrophone(microphone: Omit<OfType<SenderCommand, 'microphone'>, 'type'>): void {
    this.#pipeline.toSender({ type: 'microphone', ...microphone })
  }

  setDucked(ducked: boolean): void {
    if (ducked === this.ducked) return
    this.ducked = ducked
    this.#sendVolume()
  }

  setRoster(members: number[], leading: boolean): void {
    const ms = leading && members.length > SMALL_MEETING ? LEADER_RESERVE_MS : 0
    this.#pipeline.toSender({ type: 'reserve', ms })
    this.#pipeline.toReceiver({ type: 'roster', members })
  }

  receive(frame: Frame, side: boolean): void {
    if (side ? !this.#pipeline.hasSideStream : !this.#started) return
    const { body: _, ...header } = frame
    if (!side) this.#followMixerKeys(header)
    this.#pipeline.toSender({ type: 'arrival', header, side })
    this.#pipeline.toReceiver({ type: 'frame', frame, side })
  }

  /** Updates `state`. Call it and redraw at a fixed pace, so that timing reveals no speech or failed decryption. */
  refresh(): void {
    this.state = this.#latest
    if (this.#started) this.keys.expire(this.#platform.now())
  }

  close(): void {
    this.stop()
    this.keys.clear()
    this.#pipeline.close()
  }

  #toBoth(command: CommonCommand): void {
    this.#pipeline.toSender(command)
    this.#pipeline.toReceiver(command)
  }

  #sendVolume(): void {
    this.#pipeline.toReceiver({ type: 'volume', gain: this.ducked ? DUCKED_GAIN : 1 })
  }

  #followMixerKeys(label: KeyLabel): void {
    const { epoch } = label
    const now = this.#platform.now()
    const { inUse } = this.keys
    this.#mixerEpoch = epoch
    this.keys.handleMixerKeys(label, now)
    if (this.keys.inUse !== inUse) this.#events.rekeyed()
    const keyless = epoch !== NO_EPOCH && !this.keys.has(label)
    this.#keylessSince = keyless ? (this.#keylessSince ?? now) : undefined
  }

  #handleEvent(event: PipelineEvent): void {
    if (event.type === 'failed') return this.#events.failed(event.message)
    if (!this.#started) return
    if (event.type === 'side-frame') return this.#events.sendSide(event.frame)
    this.#overrunShare += (Number(event.type === 'overrun') - this.#overrunShare) / TOO_SLOW.frames
    this.#latest = { ...this.#latest, tooSlow: this.#overrunShare > TOO_SLOW.share }
    if (event.type === 'frame') this.#send(event)
    if (event.type !== 'receive-report') return
    if (event.dropped) this.#events.dropped(event.dropped)
    this.#latest = { ...this.#latest, status: this.#status(event.garbled), speakers: event.speakers }
  }

  #send({ frame, serial, speaking, voiceDetected, loopMs }: OfType<PipelineEvent, 'frame'>): void {
    // The sender runs on another thread, so a frame can come under a key that has just been given up.
    if (!this.keys.holds(serial)) return
    if (this.keys.handleFrameSent(serial)) this.#events.rekeyed()
    this.#events.send(frame)
    const { batchMs } = this.settings!
    this.loopMs = loopMs
    this.quietMs = voiceDetected ? 0 : this.quietMs + batchMs
    this.#talkingMutedMs = voiceDetected && !speaking ? this.#talkingMutedMs + batchMs : 0
    this.#latest = { ...this.#latest, speaking, talkingMuted: this.#talkingMutedMs > TALKING_MUTED_MS }
  }

  #status(garbled: boolean): AudioState['status'] {
    if (this.keylessMs > KEYLESS_MS) return 'no-key'
    if (garbled) return 'garbled'
    return this.#mixerEpoch === NO_EPOCH || !this.keys.inUse ? 'connecting' : 'on'
  }
}
