import { suiteOf } from '@sotto/he-wasm'
import { type DtlsFingerprint, FRAME_HEADER_BYTES, type Settings } from '@sotto/protocol'

/** The fixed size of a meeting's frames in each direction, header included. */
export interface FrameBytes {
  up: number
  down: number
}

export function frameBytesOf(settings: Settings): FrameBytes {
  const { upBytes, downBytes } = suiteOf(settings)
  return { up: FRAME_HEADER_BYTES + upBytes, down: FRAME_HEADER_BYTES + downBytes }
}

/** One client's socket and data channels. No method may block, throw or call back into the core. */
export interface ClientTransport {
  readonly address: string
  /** The key under which per-address limits count this client. */
  readonly network: string
  send(message: Uint8Array): void
  /** Opens a data channel, and then sends the client a `media-answer`. */
  openMedia(lane: number, fingerprint: DtlsFingerprint, frameBytes: FrameBytes): void
  useOneLane(): void
  /** The caller reuses the bytes after this returns. A frame that cannot be sent soon is dropped. */
  sendFrame(frame: Uint8Array): void
  /** Stops reading the client's messages for this long. */
  pause(ms: number): void
  close(): void
}
