import { type DecodeFailure, PROTOCOL_VERSION } from '../wire/encoding.ts'
import { encodeFrame, type Frame, FRAME_HEADER_BYTES, readFrame } from '../wire/frames.ts'

const LINE_MARK = 0x40 | PROTOCOL_VERSION

export function isLineFrame(encoded: Uint8Array): boolean {
  return encoded[0] === LINE_MARK
}

/** A frame's header with another mark. Its `epoch` is the round, and its `tick` the subround. */
export function encodeLineFrame(frame: Frame): Uint8Array<ArrayBuffer> {
  const encoded = encodeFrame(frame)
  encoded[0] = LINE_MARK
  return encoded
}

/** The body's size is for the caller to check. */
export function decodeLineFrame(encoded: Uint8Array): Frame | DecodeFailure {
  if (!isLineFrame(encoded)) return 'version'
  return encoded.length < FRAME_HEADER_BYTES ? 'size' : readFrame(encoded)
}
