import type { Settings } from '@sotto/protocol'
import type { MediaPipeline, Play, ReceiveOptions, ReceiverCommand, SenderCommand } from './media-pipeline.ts'
import { ReceivePipeline } from './receive-pipeline.ts'
import { SendPipeline } from './send-pipeline.ts'
import type { SideStream } from './side-stream.ts'

/** Delay matters little to a script, so it sends early enough never to lose a frame. */
const SEND_AHEAD = { marginMs: 100, slackMs: 150 }
const BLOCK_MS = 10
/** If the clock stalls, each stream queues up to this many frames, and drops the rest. */
const MAX_QUEUED = 256

/** A script's microphone and speaker. Samples are mono, at the meeting's rate. */
export interface ScriptAudio {
  /** How long before its tick a frame should reach the mixer. Less means less delay, and more risk of loss. */
  sendAheadMs?: number
  /** Hold that timing by resampling, as a tab does. Delay stays low, but samples are not sent exactly. */
  live?: boolean
  /** Fills a block of silence with the next samples. Called only while they can be heard without a gap. */
  microphone?(samples: Float32Array, settings: Settings): void
  /** Receives each decrypted frame with its overlap, in order of arrival. */
  speaker?(tick: number, samples: Float32Array, settings: Settings): void
}

export interface LocalPipelineOptions extends Omit<ReceiveOptions, 'play'> {
  audio: ScriptAudio
  sideStream?: SideStream
  playSide?: Play
  /** A repeating timer, which stands in for a sound card's clock. Returns a function that stops it. */
  every: (ms: number, callback: () => void) => () => void
}

/** Runs both halves of the media pipeline on the calling thread, for bots and the simulation. */
export class LocalMediaPipeline implements MediaPipeline {
  readonly hasSideStream: boolean
  readonly #audio: ScriptAudio
  readonly #sender: SendPipeline
  readonly #receiver: ReceivePipeline
  readonly #receiverQueue: ReceiverCommand[] = []
  readonly #stopClock: () => void
  #queuedFrames = { mix: 0, side: 0 }
  #settings: Settings | undefined

  constructor({ cryptosystems, audio, sideStream, playSide, emit, now, every }: LocalPipelineOptions) {
    const { sendAheadMs = SEND_AHEAD.marginMs, live } = audio
    const sendAhead = { marginMs: sendAheadMs, slackMs: live ? undefined : SEND_AHEAD.slackMs }
    this.hasSideStream = sideStream !== undefined
    this.#audio = audio
    const play: Play = (tick, samples, stream) =>
      stream.track === 'mix'
        ? audio.speaker?.(tick, samples, this.#settings!)
        : playSide?.(tick, samples, stream)
    this.#sender = new SendPipeline(
      { cryptosystems, sendAhead, emit, toReceiver: (voice) => this.toReceiver(voice) },
      sideStream,
    )
    this.#receiver = new ReceivePipeline({ cryptosystems, now, emit, play }, sideStream)
    this.#stopClock = every(BLOCK_MS, () => this.#processBlock())
  }

  toSender(command: SenderCommand): void {
    if (command.type === 'start') this.#settings = command.settings
    this.#sender.handle(command)
  }

  toReceiver(command: ReceiverCommand): void {
    if (command.type === 'frame' && ++this.#queuedFrames[command.side ? 'side' : 'mix'] > MAX_QUEUED) return
    this.#receiverQueue.push(command)
  }

  close(): void {
    this.#stopClock()
    this.#sender.close()
    this.#receiver.close()
    this.#receiverQueue.length = 0
  }

  /** Sending comes first, so that the time that a decryption takes never delays a frame. */
  #processBlock(): void {
    this.#sender.flush()
    const settings = this.#settings
    if (settings) {
      const samples = new Float32Array((settings.sampleRate * BLOCK_MS) / 1000)
      if (this.#sender.ready) this.#audio.microphone?.(samples, settings)
      this.#sender.push({ samples, sampleRate: settings.sampleRate })
    }
    for (let command; (command = this.#receiverQueue.shift());) this.#receiver.handle(command)
    this.#queuedFrames = { mix: 0, side: 0 }
  }
}
