import { decodeFrame, FRAME_HEADER_BYTES, LIMITS, type Settings, writeFrameHeader } from '@sotto/protocol'
import { type FrameBytes, frameBytesOf } from '../common/client-transport.ts'

/** Serves the network check before joining. It answers each frame with one of a mix's size. */
export class ProbeResponder {
  readonly frameBytes: FrameBytes
  readonly #answer: Uint8Array
  #framesLeft: number = LIMITS.probeFrames

  constructor(settings: Settings) {
    this.frameBytes = frameBytesOf(settings)
    this.#answer = new Uint8Array(this.frameBytes.down)
  }

  answer(bytes: Uint8Array): Uint8Array | undefined {
    const frame = decodeFrame(bytes, this.frameBytes.up - FRAME_HEADER_BYTES)
    if (typeof frame === 'string' || this.#framesLeft-- <= 0) return undefined
    writeFrameHeader(this.#answer, frame)
    return this.#answer
  }
}
