import type { Speakers } from '@sotto/he-wasm/member'
import { type EpochKeys, type Frame, NO_EPOCH, type Settings } from '@sotto/protocol'
import type { Platform } from './platform.ts'
import type { MeetingView } from './view.ts'
import type { LineCommand, Voice, VoiceEvent } from './voice/voice.ts'

export interface SoundEvents {
  send(frame: Uint8Array<ArrayBuffer>): void
  sendPacket(frame: Uint8Array<ArrayBuffer>): void
  dropped(why: 'epoch' | 'check'): void
  changed(): void
  failed(message: string): void
}

export interface SoundState {
  status: MeetingView['sound']
  /** The one that this person's own frames are under. Unlike a header, the server cannot make it up. */
  epoch: number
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

const REDRAW_WINDOW_MS = 150
/** A frame can overtake the snapshot that announces its epoch, but not by this much. */
const KEYLESS_MS = 1500
const UNANNOUNCED_KEPT = 3
const TALKING_MUTED_MS = 1200
/** The share of frames given up, as a mean over about so many, at which a device is too slow. */
const TOO_SLOW = { share: 0.15, frames: 200 }

/** The meeting under a private call: 18 dB down. */
const ASIDE_GAIN = 1 / 8

const SILENT: SoundState = {
  status: 'connecting',
  epoch: NO_EPOCH,
  speaking: false,
  talkingMuted: false,
  tooSlow: false,
  speakers: { count: 0, members: [] },
}

/** Carries frames between the link and the voice, and keeps what the screen shows of them. */
export class Sound {
  state = SILENT
  settings: Settings | undefined
  loopMs = 0
  /** This person is on a private line, or has not yet come back from one. */
  aside = false
  readonly #platform: Platform
  readonly #voice: Voice
  readonly #events: SoundEvents
  #started = false
  #mutedTalkMs = 0
  #behindShare = 0
  #latest = SILENT
  #mixerEpoch = NO_EPOCH
  /** The newest epoch that the voice has been given, and later ones whose first tick is not yet known. */
  #given = NO_EPOCH
  #unannounced: EpochKeys[] = []
  #keylessSince: number | undefined
  #sending = false
  #redrawUntil = 0

  constructor(platform: Platform, events: SoundEvents) {
    this.#platform = platform
    this.#events = events
    this.#voice = platform.openVoice((event) => this.#hear(event))
  }

  /** Starts with no keys, and muted. It does nothing while a start still holds. */
  start(settings: Settings): void {
    if (this.#started) return
    this.settings = settings
    this.#started = true
    this.#voice.toSender({ type: 'start', settings })
    this.#voice.toReceiver({ type: 'start', settings })
    if (this.aside) this.#sendVolume()
  }

  stop(): void {
    this.#started = false
    this.#mixerEpoch = this.#given = NO_EPOCH
    this.#unannounced = []
    this.#keylessSince = undefined
    this.state = this.#latest = SILENT
  }

  /** For how long the mixer has used a key that this person lacks. It is known from headers alone. */
  get keylessMs(): number {
    return this.#platform.now() - (this.#keylessSince ?? this.#platform.now())
  }

  /** Takes keys under which a snapshot has opened. No others are ever used, since a wrong one would jam the room. */
  takeKeys(keys: EpochKeys, startsAt: number | undefined): void {
    if (keys.epoch <= this.#given) return
    this.#unannounced = this.#unannounced.filter(({ epoch }) => epoch !== keys.epoch)
    if (startsAt === undefined) {
      this.#unannounced = [keys, ...this.#unannounced].slice(0, UNANNOUNCED_KEPT)
      return
    }
    this.#given = keys.epoch
    this.#voice.toSender({ type: 'keys', keys, startsAt })
    this.#voice.toReceiver({ type: 'keys', keys, startsAt })
  }

  speak(member: number, muted: boolean): void {
    this.#voice.toSender({ type: 'speak', member, muted: muted || this.aside })
  }

  get hasLine(): boolean {
    return this.#started && this.#voice.toLine !== undefined
  }

  toLine(command: LineCommand): void {
    this.#voice.toLine?.(command)
  }

  /** Follow it with `speak`. */
  stepAside(aside: boolean): void {
    if (aside === this.aside) return
    this.aside = aside
    this.#sendVolume()
  }

  #sendVolume(): void {
    this.#voice.toReceiver({ type: 'volume', gain: this.aside ? ASIDE_GAIN : 1 })
  }

  setRoster(members: number[], leading: boolean): void {
    this.#voice.toSender({
      type: 'reserve',
      ms: leading && members.length > SMALL_MEETING ? LEADER_RESERVE_MS : 0,
    })
    this.#voice.toReceiver({ type: 'roster', members })
  }

  receive(frame: Frame): void {
    if (!this.#started) return
    const { body: _, ...header } = frame
    this.#mixerEpoch = header.epoch
    // A leader's connection can break between starting an epoch and saying so.
    const begun = this.#unannounced.find(({ epoch }) => epoch === header.epoch)
    if (begun) this.takeKeys(begun, 0)
    this.#keylessSince = header.epoch > this.#given ? (this.#keylessSince ?? this.#platform.now()) : undefined
    this.#voice.toSender({ type: 'arrival', header })
    this.#voice.toReceiver({ type: 'frame', frame })
  }

  /**
   * Redrawing who speaks takes time, and the server could see a message that was held up by it. So it is done
   * only shortly after a beat or a snapshot, when no status is due, and only just after a frame has left.
   */
  allowRedraws(): void {
    this.#redrawUntil = this.#platform.now() + REDRAW_WINDOW_MS
    // With no frames going out there would be no other occasion.
    if (!this.#sending) this.#redraw()
    this.#sending = false
  }

  #redraw(): void {
    if (this.#platform.now() > this.#redrawUntil) return
    if (JSON.stringify(this.state) === JSON.stringify(this.#latest)) return
    this.state = this.#latest
    this.#events.changed()
  }

  close(): void {
    this.stop()
    this.#voice.close()
  }

  #hear(event: VoiceEvent): void {
    if (event.type === 'failed') return this.#events.failed(event.message)
    if (!this.#started) return
    if (event.type === 'packet') return this.#events.sendPacket(event.frame)
    this.#behindShare += (Number(event.type === 'behind') - this.#behindShare) / TOO_SLOW.frames
    this.#latest = { ...this.#latest, tooSlow: this.#behindShare > TOO_SLOW.share }
    if (event.type === 'behind') return
    if (event.type === 'frame') {
      const { frame, epoch, speaking, talking, loopMs } = event
      this.#events.send(frame)
      this.loopMs = loopMs
      this.#mutedTalkMs = talking && !speaking ? this.#mutedTalkMs + this.settings!.batchMs : 0
      this.#latest = { ...this.#latest, epoch, speaking, talkingMuted: this.#mutedTalkMs > TALKING_MUTED_MS }
      this.#sending = true
      return this.#redraw()
    }
    if (event.dropped) this.#events.dropped(event.dropped)
    const status = this.#statusWith(event.garbled)
    this.#latest = { ...this.#latest, status, speakers: event.speakers }
  }

  #statusWith(garbled: boolean): SoundState['status'] {
    if (this.keylessMs > KEYLESS_MS) return 'no-key'
    if (garbled) return 'garbled'
    return this.#mixerEpoch === NO_EPOCH || this.#given === NO_EPOCH ? 'connecting' : 'on'
  }
}
