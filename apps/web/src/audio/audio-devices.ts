import { Observable } from '../state/observable.ts'
import { type SoundChoices, soundChoices } from '../state/storage.ts'
import { deviceInUse } from './device-in-use.ts'
import { AudioGraph } from './audio-graph.ts'
import type { PlayoutReport } from './worklet-messages.ts'

export type MicrophoneState = 'asking' | 'on' | 'refused' | 'missing' | 'busy'

export interface DevicesState {
  microphone: MicrophoneState
  /** The browser holds the sound back until someone presses a button. */
  paused: boolean
  /** A device has gone, or another has taken its place. Nothing is captured or played until `accept`. */
  changed: boolean
  choices: SoundChoices
  available: MediaDeviceInfo[]
  /** The chosen speaker could not be used, so the system's is. */
  speakerLost: boolean
}

const USUAL: SoundChoices = {
  version: 1,
  microphone: '',
  speaker: '',
  noiseSuppression: true,
  pushToTalk: false,
}

/** The microphone and the speaker, from the lobby until the meeting is left. It outlasts any one graph. */
export class AudioDevices extends Observable<DevicesState> {
  onReport: ((report: PlayoutReport) => void) | undefined
  readonly #closing = new AbortController()
  #graph = this.#newGraph()
  #wire: ((graph: AudioGraph) => void) | undefined
  #stream: MediaStream | undefined
  #requests = 0

  constructor() {
    super({
      microphone: 'asking',
      paused: false,
      changed: false,
      choices: soundChoices.read() ?? USUAL,
      available: [],
      speakerLost: false,
    })
    const { signal } = this.#closing
    navigator.mediaDevices.addEventListener('devicechange', () => void this.#followPlugs(), { signal })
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

  /** There is never more than one track: with two, browsers share their settings, and phones end the first. */
  async openMicrophone(): Promise<void> {
    if (this.#closing.signal.aborted) return
    const request = ++this.#requests
    const { microphone, noiseSuppression } = this.view.choices
    stop(this.#stream)
    this.#update({ microphone: 'asking' })
    try {
      const stream = await askFor(microphone, noiseSuppression)
      if (request !== this.#requests) return stop(stream)
      this.#stream = stream
      stream.getAudioTracks()[0]?.addEventListener('ended', () => this.#holdBack())
      this.#listenTo(stream)
      // The browser names the devices only once it has given one. That is no change of them.
      await this.#list()
      if (request === this.#requests) this.#update({ microphone: 'on' })
    } catch (error) {
      await this.#list()
      if (request === this.#requests) this.#update({ microphone: troubleOf(error) })
    }
    this.resume()
  }

  closeMicrophone(): void {
    this.#requests++
    stop(this.#stream)
  }

  /** Goes on with the devices that are there now. They may have another rate, which a context cannot follow. */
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
  }

  /** A phone call suspends the context. It is asked to go on at once, and if it will not, a button does. */
  #newGraph(): AudioGraph {
    return new AudioGraph({
      stateChanged: () => this.resume(),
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

  /** What takes over from a headset may hear the whole room, and be heard by it. */
  #holdBack(): void {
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

  /** A new graph stays shut until it has its speaker. */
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

  async #followPlugs(): Promise<void> {
    const before = this.view.available
    await this.#list()
    const { choices, available } = this.view
    const differs = (kind: MediaDeviceKind, chosen: string): boolean =>
      deviceInUse(before, kind, chosen) !== deviceInUse(available, kind, chosen)
    // A list with no ids is from before the browser gave a microphone.
    if (this.view.microphone === 'asking' && !before.some(({ deviceId }) => deviceId)) return
    if (differs('audioinput', choices.microphone) || differs('audiooutput', choices.speaker)) this.#holdBack()
  }

  async #list(): Promise<void> {
    this.#update({ available: await navigator.mediaDevices.enumerateDevices().catch(() => []) })
  }

  #update(change: Partial<DevicesState>): void {
    this.set({ ...this.view, ...change })
  }
}

/** If the chosen microphone has gone, any will do. */
async function askFor(deviceId: string, noiseSuppression: boolean): Promise<MediaStream> {
  const audio = { channelCount: 1, echoCancellation: true, noiseSuppression, autoGainControl: false }
  try {
    return await navigator.mediaDevices.getUserMedia({
      audio: deviceId ? { ...audio, deviceId: { exact: deviceId } } : audio,
    })
  } catch (error) {
    if (!deviceId || troubleOf(error) !== 'missing') throw error
    return askFor('', noiseSuppression)
  }
}

function stop(stream: MediaStream | undefined): void {
  for (const track of stream?.getTracks() ?? []) track.stop()
}

function troubleOf(error: unknown): MicrophoneState {
  const { name } = error as DOMException
  if (name === 'NotAllowedError' || name === 'SecurityError') return 'refused'
  return name === 'NotFoundError' || name === 'OverconstrainedError' ? 'missing' : 'busy'
}
