import processorUrl from './processor.worklet.ts?worker&url'
import { type PlayoutReport, PROCESSOR_NAME, type WorkletPorts } from './worklet-messages.ts'

const METER_FLOOR_DB = -60
/** A context that has not started by then is waiting for a click. */
const START_MS = 1000
/** A rising major triad, in Hz. */
const CHIME = { notes: [523, 659, 784], gain: 0.2, seconds: 0.3 }

type RoutableContext = AudioContext & { setSinkId?(id: string): Promise<void> }

export interface AudioGraphEvents {
  stateChanged(): void
  reported(report: PlayoutReport): void
}

export const CAN_CHOOSE_SPEAKER = typeof HTMLMediaElement.prototype.setSinkId === 'function'

/** Here only a media element can play on a chosen speaker. Firefox then cancels its echo only in part. */
export const CHOSEN_SPEAKER_MAY_ECHO =
  CAN_CHOOSE_SPEAKER && typeof AudioContext !== 'undefined' && !('setSinkId' in AudioContext.prototype)

/** The Web Audio graph. Capture and playback share one context, since Firefox cancels only that context's echo. */
export class AudioGraph {
  // No sample rate is forced, since Firefox refuses one that differs from the microphone's.
  readonly #context: RoutableContext = new AudioContext({ latencyHint: 'interactive' })
  readonly #meter = new AnalyserNode(this.#context, { fftSize: 1024 })
  readonly #metered = new Float32Array(this.#meter.fftSize)
  readonly #input = new GainNode(this.#context)
  readonly #output = new GainNode(this.#context)
  readonly #processor: Promise<AudioWorkletNode>
  #source: MediaStreamAudioSourceNode | undefined
  #element: HTMLAudioElement | undefined

  constructor(events: AudioGraphEvents) {
    this.#context.onstatechange = () => events.stateChanged()
    this.#output.connect(this.#context.destination)
    this.#processor = this.#loadProcessor(events)
    // Loading fails harmlessly if the graph is closed first. `wire` reports any other failure.
    this.#processor.catch(() => {})
  }

  get running(): boolean {
    return this.#context.state === 'running'
  }

  /** While silenced, nothing is captured or played. The context runs on, so frames keep their timing. */
  setSilenced(on: boolean): void {
    this.#input.gain.value = this.#output.gain.value = on ? 0 : 1
  }

  /** The microphone's loudness, from 0 to 1. */
  level(): number {
    const samples = this.#metered
    this.#meter.getFloatTimeDomainData(samples)
    const power = samples.reduce((sum, sample) => sum + sample * sample, 0) / samples.length
    return Math.max(0, 1 - (10 * Math.log10(power)) / METER_FLOOR_DB)
  }

  /** Firefox throws if the microphone's sample rate differs from the context's. */
  listenTo(microphone: MediaStream): void {
    this.#source?.disconnect()
    this.#source = this.#context.createMediaStreamSource(microphone)
    this.#source.connect(this.#meter)
  }

  /** The empty id is the system's default. Where a context has no `setSinkId`, a media element plays for it. */
  async playOn(speaker: string): Promise<void> {
    if (this.#context.setSinkId) {
      // Chromium can stall for good if the speaker changes while the context is starting.
      if (speaker)
        await Promise.race([this.#context.resume(), new Promise((done) => setTimeout(done, START_MS))])
      return this.#context.setSinkId(speaker)
    }
    if (!speaker && !this.#element) return
    this.#element?.pause()
    this.#element = speaker ? new Audio() : undefined
    this.#output.disconnect()
    if (!this.#element) return void this.#output.connect(this.#context.destination)
    const relay = new MediaStreamAudioDestinationNode(this.#context)
    this.#output.connect(relay)
    this.#element.srcObject = relay.stream
    await Promise.all([this.#element.setSinkId(speaker), this.#element.play()])
  }

  chime(): void {
    CHIME.notes.forEach((frequency, i) => {
      const start = this.#context.currentTime + i * CHIME.seconds
      const note = new OscillatorNode(this.#context, { frequency })
      const envelope = new GainNode(this.#context, { gain: 0 })
      envelope.gain.setTargetAtTime(CHIME.gain, start, 0.005).setTargetAtTime(0, start + 0.1, 0.1)
      note.connect(envelope).connect(this.#output)
      note.start(start)
      note.stop(start + 3 * CHIME.seconds)
    })
  }

  resume(): void {
    this.#context.resume().catch(() => {})
  }

  async wire(ports: WorkletPorts): Promise<void> {
    const processor = await this.#processor.catch((error: unknown) => {
      if (this.#context.onstatechange) throw error
    })
    processor?.port.postMessage(ports, [ports.capture, ports.playback])
  }

  close(): void {
    this.#context.onstatechange = null
    this.#element?.pause()
    this.#context.close().catch(() => {})
  }

  async #loadProcessor(events: AudioGraphEvents): Promise<AudioWorkletNode> {
    await this.#context.audioWorklet.addModule(processorUrl)
    const mono = { channelCount: 1, channelCountMode: 'explicit' } as const
    const processor = new AudioWorkletNode(this.#context, PROCESSOR_NAME, {
      ...mono,
      outputChannelCount: [1],
    })
    processor.port.onmessage = ({ data }: MessageEvent<PlayoutReport>) => events.reported(data)
    this.#meter.connect(this.#input).connect(processor).connect(this.#output)
    return processor
  }
}
