import { type DecodeFailure, PROTOCOL_VERSION } from '../wire/encoding.ts'
import { encodeFrame, type Frame, FRAME_HEADER_BYTES, readFrame } from '../wire/frames.ts'

const LINE_MARK = 0x40 | PROTOCOL_VERSION

export function isLineFrame(encoded: Uint8Array): boolean {
  return encoded[0] === LINE_MARK
}

/** A line's frame has the usual header with another first byte. `epoch` is the round, `tick` the subround. */
export function encodeLineFrame(frame: Frame): Uint8Array<ArrayBuffer> {
  const encoded = encodeFrame(frame)
  encoded[0] = LINE_MARK
  return encoded
}

/** The caller must check the body's size. */
export function decodeLineFrame(encoded: Uint8Array): Frame | DecodeFailure {
  if (!isLineFrame(encoded)) return 'version'
  return encoded.length < FRAME_HEADER_BYTES ? 'size' : readFrame(encoded)
}
