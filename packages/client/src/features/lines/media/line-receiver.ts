import { equalBytes } from '@noble/curves/utils.js'
import { Framer, FULL_SCALE } from '@sotto/audio'
import { PIR_SCHEMES } from '@sotto/he-wasm/lines'
import { loadPirClients } from '@sotto/he-wasm/member/lines'
import { type Frame, LINE_SAMPLE_RATE, orUndefined, OVERLAP_MS, subroundMsOf } from '@sotto/protocol'
import type { PlayoutStream, ReceiveOptions } from '../../../media/media-pipeline.ts'
import type { SideReceiver } from '../../../media/side-stream.ts'
import type { LineCommand } from './line-commands.ts'
import { PirClientCache } from './pir-client-cache.ts'
import { openDecoder, type OpusDecoderHandle } from './opus.ts'
import { openPacket, OPUS_FRAMES, packetSamplesOf } from './packet.ts'
import { WorkRateLimiter } from './work-rate-limiter.ts'
import { RoundQueryCache } from './round-query-cache.ts'

const OVERLAP_SAMPLES = (LINE_SAMPLE_RATE * OVERLAP_MS) / 1000
/** After a stall, up to this much audio is decrypted at once. No jitter buffer would play more. */
const BURST_MS = 1000

/**
 * Turns the server's private-retrieval answers into the peer's audio. It decrypts one answer for each subround,
 * in a call or not, and the result never affects what is sent. A forged, replayed or garbled packet just leaves
 * a gap, which the jitter buffer conceals.
 */
export class LineReceiver implements SideReceiver {
  readonly #options: ReceiveOptions
  readonly #rounds = new RoundQueryCache()
  readonly #limiter = new WorkRateLimiter()
  #codecs: { pir: PirClientCache; decoder: OpusDecoderHandle } | undefined
  #loading: Promise<void> | undefined
  #call: { key: Uint8Array; count: number } | undefined
  #playing: { stream: PlayoutStream; framer: Framer } | undefined
  #streamCount = 0

  constructor(options: ReceiveOptions) {
    this.#options = options
  }

  handle(command: LineCommand): void {
    this.#rounds.handle(command)
    if (command.type === 'stop') this.#playing = undefined
    if (command.type === 'call') this.#setCallKey(command.keys?.receive)
    if (command.type === 'round')
      this.#loading ??= Promise.all([loadPirClients(), openDecoder()]).then(
        ([factories, decoder]) => void (this.#codecs = { pir: new PirClientCache(factories), decoder }),
        (error: unknown) => this.#options.emit({ type: 'failed', message: String(error) }),
      )
  }

  receive({ epoch, tick, body }: Frame): void {
    const round = this.#rounds.at(epoch)
    const call = this.#call
    const codecs = this.#codecs
    if (!round?.query || !codecs || body.length !== PIR_SCHEMES[round.method].answerBytes(round.mailboxes))
      return
    if (!this.#limiter.allows(this.#options.now(), subroundMsOf(round.method), BURST_MS)) return
    const mailbox = codecs.pir.clientFor(round.method, round.query.key).decode(body, round.query.mailbox)
    const packet = call && openPacket(call.key, mailbox)
    if (!packet || packet.count <= call.count) return
    call.count = packet.count
    const frameSamples = packetSamplesOf(round.method)
    // A modified peer may send bytes that are not Opus, or that decode to another length.
    const decoded = orUndefined(() => codecs.decoder.decodeFrames(packet.frames))
    if (!decoded?.every(({ length }) => length === frameSamples / OPUS_FRAMES)) return

    if (this.#playing?.stream.shape.frameSamples !== frameSamples)
      this.#playing = startStream(this.#streamCount++, frameSamples)
    const { stream, framer } = this.#playing
    for (const samples of decoded) {
      for (const sample of samples) {
        const frame = framer.push(sample)
        const scaled = frame && new Float32Array(frame).map((value) => value / FULL_SCALE)
        if (scaled) this.#options.play(tick, scaled, stream)
      }
    }
  }

  close(): void {
    void this.#loading?.then(() => {
      this.#codecs?.pir.close()
      this.#codecs?.decoder.free()
      this.#codecs = undefined
    })
  }

  #setCallKey(key: Uint8Array | undefined): void {
    if (key && this.#call && equalBytes(key, this.#call.key)) return
    this.#call = key && { key, count: 0 }
    this.#playing = undefined
  }
}

function startStream(id: number, frameSamples: number): { stream: PlayoutStream; framer: Framer } {
  const shape = { frameSamples, overlapSamples: OVERLAP_SAMPLES }
  const framer = new Framer(shape)
  // Starting with this much silence, each packet's last sample completes a frame.
  for (let i = 0; i < OVERLAP_SAMPLES; i++) framer.push(0)
  return { stream: { track: 'side', id, shape, sampleRate: LINE_SAMPLE_RATE }, framer }
}
