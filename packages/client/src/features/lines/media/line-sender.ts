import { randomBytes } from '@noble/curves/utils.js'
import {
  encodeLineFrame,
  type FrameHeader,
  LINE_SAMPLE_RATE,
  MAILBOX_BYTES,
  type RetrievalMethod,
  subroundMsOf,
} from '@sotto/protocol'
import type { SendOptions } from '../../../media/media-pipeline.ts'
import { type MicrophoneBlock, Packetizer } from '../../../media/packetizer.ts'
import type { SideSender } from '../../../media/side-stream.ts'
import type { LineCommand } from './line-commands.ts'
import { openEncoder, type OpusEncoderHandle } from './opus.ts'
import { OPUS_FRAME_BYTES, OPUS_FRAMES, opusBitrateOf, packetSamplesOf, sealPacket } from './packet.ts'
import { WorkRateLimiter } from './work-rate-limiter.ts'
import { RoundQueryCache } from './round-query-cache.ts'

/** The server's feedback can make a sender step forward, but by at most this much ahead of the microphone. */
const BURST_MS = 1000
const MAX_HEADERS = 16

/**
 * Encodes the microphone with Opus, and seals it into packets for this client's mailbox. Out of a call it still
 * encodes, and sends random bytes, so the server cannot tell from size or timing whether there is a call.
 */
export class LineSender implements SideSender {
  headroomMs = 0
  readonly #options: SendOptions
  readonly #rounds = new RoundQueryCache()
  readonly #unsent: Uint8Array<ArrayBuffer>[] = []
  #encoder: OpusEncoderHandle | undefined
  #loading: Promise<void> | undefined
  #running: { method: RetrievalMethod; packetizer: Packetizer; headers: FrameHeader[] } | undefined
  #call: Extract<LineCommand, { type: 'call' }> | undefined
  readonly #limiter = new WorkRateLimiter()
  /** The audio captured so far, which serves as this sender's clock. */
  #capturedMs = 0
  #round = 0
  #packetCount = 0
  #stale = false
  /** The frame being filled holds audio from before this call, which the peer must not get. */
  #frameBeganBeforeCall = false

  constructor(options: SendOptions) {
    this.#options = options
  }

  get running(): boolean {
    return this.#running !== undefined
  }

  get settled(): boolean {
    return this.#running?.packetizer.timing.settled ?? false
  }

  handle(command: LineCommand): void {
    this.#rounds.handle(command)
    if (command.type === 'stop') this.#running = undefined
    if (command.type === 'call') {
      // A count that carried on would tell a peer how long this person's earlier calls were.
      if (!command.keys) this.#packetCount = 0
      this.#frameBeganBeforeCall ||= !this.#call?.keys
      this.#call = command
    }
    if (command.type === 'round')
      this.#loading ??= openEncoder().then(
        (encoder) => void (this.#encoder = encoder),
        (error: unknown) => this.#options.emit({ type: 'failed', message: String(error) }),
      )
  }

  flush(): void {
    for (const frame of this.#unsent.splice(0)) this.#options.emit({ type: 'side-frame', frame })
  }

  push(block: MicrophoneBlock): void {
    this.#capturedMs += (1000 * block.samples.length) / block.sampleRate
    if (!this.#running) return
    this.#stale = block.stale ?? false
    const { packetizer, headers } = this.#running
    packetizer.muted = this.#call?.muted ?? false
    packetizer.timing.headroomMs = this.headroomMs
    for (const header of headers.splice(0)) packetizer.synchronize(header)
    packetizer.push(block)
  }

  synchronize(header: FrameHeader): void {
    const method = this.#rounds.at(header.epoch)?.method
    if (!method) return
    const frameSamples = packetSamplesOf(method)
    // A round with another retrieval method may have packets of another length, and then timing starts afresh.
    if (!this.#running || packetSamplesOf(this.#running.method) !== frameSamples) {
      const packetizer: Packetizer = new Packetizer({
        ...this.#options,
        shape: { frameSamples, overlapSamples: 0 },
        sampleRate: LINE_SAMPLE_RATE,
        onFrame: (samples, tick) =>
          this.#stale || this.#write(samples, tick, method, packetizer.timing.nextSequence()),
      })
      this.#running = { method, packetizer, headers: [] }
    }
    this.#round = header.epoch
    // Feedback can complete a frame, so it waits for a block. The server must not choose when the codec runs.
    if (this.#running.headers.push(header) > MAX_HEADERS) this.#running.headers.shift()
  }

  close(): void {
    this.#running = undefined
    void this.#loading?.then(() => this.#encoder?.free())
  }

  #write(samples: Int16Array, tick: number, method: RetrievalMethod, sequence: number): void {
    if (!this.#limiter.allows(this.#capturedMs, subroundMsOf(method), BURST_MS)) return
    const encoder = this.#encoder
    const frameSize = samples.length / OPUS_FRAMES
    encoder?.setBitrate(opusBitrateOf(method))
    const frames = encoder?.encodeFrames(
      Array.from({ length: OPUS_FRAMES }, (_, i) => samples.subarray(i * frameSize, (i + 1) * frameSize)),
      { frameSize, maxPacketBytes: OPUS_FRAME_BYTES },
    )
    const key = this.#frameBeganBeforeCall ? undefined : this.#call?.keys?.send
    this.#frameBeganBeforeCall = false
    const body =
      key && frames ? sealPacket(key, { count: ++this.#packetCount, frames }) : randomBytes(MAILBOX_BYTES)
    this.#unsent.push(encodeLineFrame({ epoch: this.#round, tick, sequence, body }))
  }
}
