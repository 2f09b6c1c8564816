import { suiteOf } from '@sotto/he-wasm'
import {
  type ClientMessage,
  type DtlsFingerprint,
  FRAME_HEADER_BYTES,
  type OfType,
  type Settings,
} from '@sotto/protocol'

/** The sizes of a meeting's frames, header included. `up` and `down` are the smallest. */
export interface FrameBytes {
  up: number
  down: number
  upSizes: readonly number[]
}

export function frameBytesOf(settings: Settings): FrameBytes {
  const suite = suiteOf(settings)
  const upSizes = suite.upSizes.map((bytes) => FRAME_HEADER_BYTES + bytes)
  return { up: upSizes[0]!, down: FRAME_HEADER_BYTES + suite.downBytes, upSizes }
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
  /** Sends the client a `media-socket`, with which it can open a WebSocket for frames. */
  offerMediaSocket(): void
  /** The caller reuses the bytes after this returns. A frame that cannot be sent soon is dropped. */
  sendFrame(frame: Uint8Array): void
  /** Stops reading the client's messages for this long. */
  pause(ms: number): void
  close(): void
}

export type MediaRequest = OfType<ClientMessage, 'media-offer' | 'media-socket-request'>

export const isMediaRequest = (message: ClientMessage): message is MediaRequest =>
  message.type === 'media-offer' || message.type === 'media-socket-request'

export function openMedia(transport: ClientTransport, request: MediaRequest, frameBytes: FrameBytes): void {
  if (request.type === 'media-offer') transport.openMedia(request.lane, request.fingerprint, frameBytes)
  else transport.offerMediaSocket()
}
