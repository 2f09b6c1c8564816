import { equalBytes } from '@noble/curves/utils.js'
import { Framer, FULL_SCALE } from '@sotto/audio'
import { PIR_SCHEMES } from '@sotto/he-wasm/lines'
import { loadPirClients } from '@sotto/he-wasm/member/lines'
import { type Frame, LINE_SAMPLE_RATE, OVERLAP_MS, subroundMsOf } from '@sotto/protocol'
import type { PlayoutStream } from '../../../media/media-pipeline.ts'
import type { SideReceiver, SideReceiverOptions } from '../../../media/side-stream.ts'
import type { LineCommand } from './line-commands.ts'
import { RetrieverCache } from './retriever-cache.ts'
import { openDecoder, type OpusDecoderHandle } from './opus.ts'
import { openPacket, OPUS_FRAMES, packetSamplesOf } from './packet.ts'
import { WorkLimiter } from './work-limiter.ts'
import { KnownRounds } from './known-rounds.ts'

const OVERLAP_SAMPLES = (LINE_SAMPLE_RATE * OVERLAP_MS) / 1000
/** After a stall, this much sound is decrypted at once. No jitter buffer would play more. */
const BURST_MS = 1000

/**
 * From the server's answers to sound. It reads one answer for each subround of its own clock, in a call or not. What it
 * finds goes to the speaker and nowhere else: a packet that is forged, replayed or garbled leaves a gap, which the jitter buffer conceals.
 */
export class LineReceiver implements SideReceiver {
  readonly #options: SideReceiverOptions
  readonly #rounds = new KnownRounds()
  readonly #pace = new WorkLimiter()
  #tools: { key: RetrieverCache; decoder: OpusDecoderHandle } | undefined
  #opening: Promise<void> | undefined
  #call: { key: Uint8Array; count: number } | undefined
  #stream: (PlayoutStream & { framer: Framer }) | undefined

  constructor(options: SideReceiverOptions) {
    this.#options = options
  }

  handle(command: LineCommand): void {
    this.#rounds.handle(command)
    if (command.type === 'stop') this.#stream = undefined
    if (command.type === 'call') this.#tune(command.keys?.receive)
    if (command.type === 'round')
      this.#opening ??= Promise.all([loadPirClients(), openDecoder()]).then(
        ([retrievers, decoder]) => void (this.#tools = { key: new RetrieverCache(retrievers), decoder }),
        (error: unknown) => this.#options.emit({ type: 'failed', message: String(error) }),
      )
  }

  close(): void {
    void this.#opening?.then(() => {
      this.#tools?.key.close()
      this.#tools?.decoder.free()
      this.#tools = undefined
    })
  }

  #tune(key: Uint8Array | undefined): void {
    if (key && this.#call && equalBytes(key, this.#call.key)) return
    this.#call = key && { key, count: 0 }
    this.#stream = undefined
  }

  receive({ epoch, tick, body }: Frame): void {
    const [round, call, tools] = [this.#rounds.at(epoch), this.#call, this.#tools]
    if (!round?.query || !tools || body.length !== PIR_SCHEMES[round.method].answerBytes(round.mailboxes))
      return
    if (!this.#pace.allows(this.#options.now(), subroundMsOf(round.method), BURST_MS)) return
    const mailbox = tools.key.retriever(round.method, round.query.key).decode(body, round.query.mailbox)
    const packet = call && openPacket(call.key, mailbox)
    if (!packet || packet.count <= call.count) return
    call.count = packet.count
    const frameSamples = packetSamplesOf(round.method)
    const sound = decode(tools.decoder, packet.frames, frameSamples / OPUS_FRAMES)
    if (!sound) return

    if (this.#stream?.shape.frameSamples !== frameSamples) this.#stream = streamOf(frameSamples)
    const stream = this.#stream
    for (const samples of sound) {
      for (const sample of samples) {
        const frame = stream.framer.push(sample)
        if (frame)
          this.#options.play(
            tick,
            new Float32Array(frame).map((value) => value / FULL_SCALE),
            stream,
          )
      }
    }
  }
}

function streamOf(frameSamples: number): PlayoutStream & { framer: Framer } {
  const shape = { frameSamples, overlapSamples: OVERLAP_SAMPLES }
  const framer = new Framer(shape)
  // With this head start, each packet's last sample completes a frame.
  for (let i = 0; i < OVERLAP_SAMPLES; i++) framer.push(0)
  return { shape, sampleRate: LINE_SAMPLE_RATE, framer }
}

/** The peer's own client may send what is not Opus, or is of another length. */
function decode(decoder: OpusDecoderHandle, frames: Uint8Array[], samples: number): Int16Array[] | undefined {
  try {
    const decoded = decoder.decodeFrames(frames)
    return decoded.every(({ length }) => length === samples) ? decoded : undefined
  } catch {
    return undefined
  }
}
