import type { DtlsFingerprint } from '@sotto/protocol'

/** The one size of a meeting's frames in each direction, header included. */
export interface FrameBytes {
  up: number
  down: number
}

/** What the core can do to a connected client. No call may block, throw or call back into the core. */
export interface ClientTransport {
  readonly address: string
  /** What the limits for one address count it under. */
  readonly network: string
  send(message: Uint8Array): void
  /** Sets up a data channel and answers with a `media` message. */
  openMedia(lane: number, fingerprint: DtlsFingerprint, frameBytes: FrameBytes): void
  useOneLane(): void
  /** The bytes are reused after the call. A frame that cannot leave soon is dropped. */
  sendFrame(frame: Uint8Array): void
  /** Reads no message from it for so long. */
  pause(ms: number): void
  close(): void
}
