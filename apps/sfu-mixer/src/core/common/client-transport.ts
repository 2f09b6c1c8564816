import type { DtlsFingerprint } from '@sotto/protocol'
import type { FrameBytes } from './frame-bytes.ts'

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
