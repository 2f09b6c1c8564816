import { randomBytes } from '@noble/curves/utils.js'
import {
  encodeLineFrame,
  type FrameHeader,
  LINE_SAMPLE_RATE,
  MAILBOX_BYTES,
  type RetrievalMethod,
  subroundMsOf,
} from '@sotto/protocol'
import { Packetizer } from '../../../media/packetizer.ts'
import type { SideSender, SideSenderOptions } from '../../../media/side-stream.ts'
import type { LineCommand } from './line-commands.ts'
import { openEncoder, type OpusEncoderHandle } from './opus.ts'
import { OPUS_FRAME_BYTES, OPUS_FRAMES, opusBitrateOf, packetSamplesOf, sealPacket } from './packet.ts'
import { WorkLimiter } from './work-limiter.ts'
import { KnownRounds } from './known-rounds.ts'

/** The server's reports make a sender step forward. This much sound may be written ahead of the microphone. */
const BURST_MS = 1000

/**
 * From a microphone's samples to one's mailbox. Opus takes longer over speech than over silence. So it runs whether or
 * not there is a call, and its packet waits for the microphone's next block.
 */
export class LineSender implements SideSender {
  readonly #options: SideSenderOptions
  readonly #rounds = new KnownRounds()
  readonly #held: Uint8Array<ArrayBuffer>[] = []
  #encoder: OpusEncoderHandle | undefined
  #opening: Promise<void> | undefined
  #running: { method: RetrievalMethod; packetizer: Packetizer } | undefined
  #call: Extract<LineCommand, { type: 'call' }> | undefined
  readonly #pace = new WorkLimiter()
  /** The microphone's samples are this sender's clock. */
  #capturedMs = 0
  #round = 0
  #count = 0
  #stale = false
  /** The frame that is being filled has sound from before this call, which its peer must not get. */
  #spansCalls = false

  constructor(options: SideSenderOptions) {
    this.#options = options
  }

  get settled(): boolean {
    return this.#running?.packetizer.timing.settled ?? false
  }

  handle(command: LineCommand): void {
    this.#rounds.handle(command)
    if (command.type === 'stop') this.#running = undefined
    if (command.type === 'call') {
      // A count that ran on would tell a peer how long one's earlier calls were.
      if (!command.keys) this.#count = 0
      this.#spansCalls ||= !this.#call?.keys
      this.#call = command
    }
    if (command.type === 'round')
      this.#opening ??= openEncoder().then(
        (encoder) => void (this.#encoder = encoder),
        (error: unknown) => this.#options.emit({ type: 'failed', message: String(error) }),
      )
  }

  /** Call first of all, when a block comes from the microphone. */
  flush(): void {
    for (const frame of this.#held.splice(0)) this.#options.emit({ type: 'side-frame', frame })
  }

  /** Call last of all, so that the meeting's frame does not wait for it. */
  push(samples: Float32Array, rate: number, stale: boolean): void {
    this.#capturedMs += (1000 * samples.length) / rate
    if (!this.#running) return
    this.#stale = stale
    this.#running.packetizer.muted = this.#call?.muted ?? false
    this.#running.packetizer.push(samples, rate)
  }

  close(): void {
    this.#running = undefined
    void this.#opening?.then(() => this.#encoder?.free())
  }

  synchronize(header: FrameHeader): void {
    const method = this.#rounds.at(header.epoch)?.method
    if (!method) return
    const frameSamples = packetSamplesOf(method)
    if (!this.#running || packetSamplesOf(this.#running.method) !== frameSamples) {
      const packetizer: Packetizer = new Packetizer({
        ...this.#options,
        shape: { frameSamples, overlapSamples: 0 },
        sampleRate: LINE_SAMPLE_RATE,
        onFrame: (samples, tick) =>
          this.#stale || this.#write(samples, tick, method, packetizer.timing.sequence()),
      })
      this.#running = { method, packetizer }
    }
    this.#round = header.epoch
    this.#running.packetizer.synchronize(header)
  }

  #write(samples: Int16Array, tick: number, method: RetrievalMethod, sequence: number): void {
    if (!this.#pace.allows(this.#capturedMs, subroundMsOf(method), BURST_MS)) return
    const encoder = this.#encoder
    const frameSize = samples.length / OPUS_FRAMES
    encoder?.setBitrate(opusBitrateOf(method))
    const frames = encoder?.encodeFrames(
      Array.from({ length: OPUS_FRAMES }, (_, i) => samples.subarray(i * frameSize, (i + 1) * frameSize)),
      { frameSize, maxPacketBytes: OPUS_FRAME_BYTES },
    )
    const key = this.#spansCalls ? undefined : this.#call?.keys?.send
    this.#spansCalls = false
    const body =
      key && frames ? sealPacket(key, { count: ++this.#count, frames }) : randomBytes(MAILBOX_BYTES)
    this.#held.push(encodeLineFrame({ epoch: this.#round, tick, sequence, body }))
  }
}
