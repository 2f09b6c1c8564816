import { Observable } from '../state/observable.ts'
import { type SoundChoices, soundChoices } from '../state/storage.ts'
import { deviceInUse } from './device-in-use.ts'
import { AudioGraph } from './audio-graph.ts'
import type { PlayoutReport } from './worklet-messages.ts'

export type CaptureState = 'asking' | 'on' | 'refused' | 'missing' | 'busy' | 'interrupted'

export interface DevicesState {
  microphone: CaptureState
  /** The browser's autoplay policy has suspended the audio until someone presses a button. */
  paused: boolean
  /** A device in use was unplugged or replaced. Nothing is captured or played until `accept`. */
  changed: boolean
  choices: SoundChoices
  available: MediaDeviceInfo[]
  /** The chosen speaker could not be used, so the system's default is. */
  speakerLost: boolean
}

const DEFAULT_CHOICES: SoundChoices = {
  version: 1,
  microphone: '',
  speaker: '',
  noiseSuppression: true,
  pushToTalk: false,
}

/** Owns the microphone and the speaker from the lobby until the meeting is left, across audio graphs. */
export class AudioDevices extends Observable<DevicesState> {
  onReport: ((report: PlayoutReport) => void) | undefined
  readonly #closing = new AbortController()
  #graph = this.#newGraph()
  #wire: ((graph: AudioGraph) => void) | undefined
  #stream: MediaStream | undefined
  #latestRequest = 0

  constructor() {
    super({
      microphone: 'asking',
      paused: false,
      changed: false,
      choices: soundChoices.read() ?? DEFAULT_CHOICES,
      available: [],
      speakerLost: false,
    })
    const { signal } = this.#closing
    setAudioSession('play-and-record')
    navigator.mediaDevices.addEventListener('devicechange', () => void this.#handleDeviceChange(), { signal })
    document.addEventListener('visibilitychange', () => this.resume(), { signal })
    this.#graph.setSilenced(this.view.choices.speaker !== '')
    void this.openMicrophone().then(() => this.#routeSpeaker())
  }

  level(): number {
    return this.#graph.level()
  }

  testSpeaker(): void {
    this.resume()
    this.#graph.chime()
  }

  choose(change: Partial<SoundChoices>): void {
    this.#update({ choices: { ...this.view.choices, ...change } })
    soundChoices.write(this.view.choices)
    if ('speaker' in change) void this.#routeSpeaker()
    if ('microphone' in change || 'noiseSuppression' in change) void this.openMicrophone()
  }

  /** It stops the old track first: with two, browsers share their settings, and phones end the first. */
  async openMicrophone(): Promise<void> {
    if (this.#closing.signal.aborted) return
    const request = ++this.#latestRequest
    const { microphone, noiseSuppression } = this.view.choices
    stop(this.#stream)
    this.#update({ microphone: 'asking' })
    try {
      const stream = await requestMicrophone(microphone, noiseSuppression)
      if (request !== this.#latestRequest) return stop(stream)
      const isFirst = !this.#stream
      this.#stream = stream
      const track = stream.getAudioTracks()[0]!
      const isCurrent = (): boolean => request === this.#latestRequest
      const showState = (): void => {
        if (isCurrent()) this.#update({ microphone: track.muted ? 'interrupted' : 'on' })
      }
      track.addEventListener('ended', () => this.#pauseUntilAccepted())
      track.onmute = track.onunmute = showState
      // Android fixes an output as media or call when it is made, and only a call's has its echo cancelled.
      if (isFirst) this.#rebuild()
      this.#listenTo(stream)
      // The browser names the devices only once it has granted one. That must not count as a change of device.
      await this.#listDevices()
      showState()
    } catch (error) {
      await this.#listDevices()
      if (request === this.#latestRequest) this.#update({ microphone: stateAfterError(error) })
    }
    this.resume()
  }

  closeMicrophone(): void {
    this.#latestRequest++
    stop(this.#stream)
  }

  /** Goes on with the present devices. They may have another sample rate, which needs a new `AudioContext`. */
  accept(): void {
    if (!this.view.changed) return
    this.#rebuild()
    this.#update({ changed: false })
    void this.openMicrophone()
  }

  resume(): void {
    if (this.#closing.signal.aborted) return
    this.#graph.resume()
    this.#update({ paused: !this.#graph.running })
  }

  /** Call from a click, without which Safari lets no page choose a speaker. */
  retrySpeaker(): void {
    if (this.view.speakerLost) void this.#routeSpeaker()
  }

  /** `wire` is called now, and again for each graph that replaces this one. */
  connect(wire: (graph: AudioGraph) => void): void {
    this.#wire = wire
    wire(this.#graph)
  }

  close(): void {
    if (this.#closing.signal.aborted) return
    this.#closing.abort()
    this.closeMicrophone()
    this.#graph.close()
    setAudioSession('auto')
  }

  /** A phone call suspends the context. It resumes at once if the browser allows, or else by a button. */
  #newGraph(): AudioGraph {
    return new AudioGraph({
      stateChanged: () => {
        this.resume()
        // After a phone call, iOS can leave the track muted for good.
        const track = this.#stream?.getAudioTracks()[0]
        if (this.#graph.running && track?.muted && track.readyState === 'live') void this.openMicrophone()
      },
      reported: (report) => this.onReport?.(report),
    })
  }

  #rebuild(): void {
    this.#graph.close()
    this.#graph = this.#newGraph()
    this.#graph.setSilenced(true)
    this.#wire?.(this.#graph)
    void this.#routeSpeaker()
  }

  /** The device that replaces a headset may pick up the whole room, and play the meeting to it. */
  #pauseUntilAccepted(): void {
    this.#graph.setSilenced(true)
    this.closeMicrophone()
    this.#update({ changed: true })
  }

  #listenTo(stream: MediaStream): void {
    try {
      this.#graph.listenTo(stream)
    } catch {
      this.#rebuild()
      this.#graph.listenTo(stream)
    }
  }

  /** A new graph stays silent until it plays on the chosen speaker. */
  async #routeSpeaker(): Promise<void> {
    const [graph, { speaker }] = [this.#graph, this.view.choices]
    try {
      await graph.playOn(speaker)
      this.#update({ speakerLost: false })
    } catch {
      await graph.playOn('').catch(() => {})
      if (graph === this.#graph) this.#update({ speakerLost: speaker !== '' })
    }
    graph.setSilenced(this.view.changed)
  }

  async #handleDeviceChange(): Promise<void> {
    const before = this.view.available
    await this.#listDevices()
    const { choices, available } = this.view
    const differs = (kind: MediaDeviceKind, chosen: string): boolean =>
      deviceInUse(before, kind, chosen) !== deviceInUse(available, kind, chosen)
    // A list with no ids is from before the browser granted a microphone.
    if (this.view.microphone === 'asking' && !before.some(({ deviceId }) => deviceId)) return
    if (differs('audioinput', choices.microphone) || differs('audiooutput', choices.speaker))
      this.#pauseUntilAccepted()
  }

  async #listDevices(): Promise<void> {
    this.#update({ available: await navigator.mediaDevices.enumerateDevices().catch(() => []) })
  }

  #update(change: Partial<DevicesState>): void {
    this.set({ ...this.view, ...change })
  }
}

/** If the chosen microphone has gone, it asks for the default one. */
async function requestMicrophone(deviceId: string, noiseSuppression: boolean): Promise<MediaStream> {
  const audio = { channelCount: 1, echoCancellation: true, noiseSuppression, autoGainControl: false }
  try {
    return await navigator.mediaDevices.getUserMedia({
      audio: deviceId ? { ...audio, deviceId: { exact: deviceId } } : audio,
    })
  } catch (error) {
    if (!deviceId || stateAfterError(error) !== 'missing') throw error
    return requestMicrophone('', noiseSuppression)
  }
}

/** Without `play-and-record`, WebKit obeys the Silent switch, and stops the sound when the screen locks. */
function setAudioSession(type: 'play-and-record' | 'auto'): void {
  const { audioSession } = navigator as { audioSession?: { type: string } }
  if (audioSession) audioSession.type = type
}

function stop(stream: MediaStream | undefined): void {
  for (const track of stream?.getTracks() ?? []) track.stop()
}

function stateAfterError(error: unknown): CaptureState {
  const { name } = error as DOMException
  if (name === 'NotAllowedError' || name === 'SecurityError') return 'refused'
  return name === 'NotFoundError' || name === 'OverconstrainedError' ? 'missing' : 'busy'
}
