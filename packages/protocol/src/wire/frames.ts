// A frame carries one tick of encrypted audio over a data channel.
import { type DecodeFailure, PROTOCOL_VERSION, viewOf } from './encoding.ts'

export const FRAME_HEADER_BYTES = 12

/** The epoch of the all-zero frames that a client receives while it is not being mixed. */
export const NO_EPOCH = 0

export const SEQUENCE_MODULUS = 128

const NO_FEEDBACK = -0x8000

/** A feature may send small frames with a body of this size beside the meeting's, on the same lanes. */
export const SIDE_FRAME_BODY_BYTES = 200

export interface FrameHeader {
  epoch: number
  tick: number
  /** Uplink: the sender's count of frames. Downlink: the uplink frame that `arrivalMarginMs` describes. */
  sequence: number
  /** Downlink only: something that the client sent since the last tick was lost or reordered. */
  uplinkLoss?: boolean
  /** Downlink only: how early the tightest recent uplink frame was for its tick. Negative if it was late. */
  arrivalMarginMs?: number
}

export interface Frame extends FrameHeader {
  body: Uint8Array
}

const clampMargin = (ms: number): number => Math.max(-0x7fff, Math.min(0x7fff, Math.floor(ms)))

export function writeFrameHeader(frame: Uint8Array, header: FrameHeader): void {
  const { epoch, tick, sequence, uplinkLoss, arrivalMarginMs } = header
  const view = viewOf(frame)
  view.setUint8(0, PROTOCOL_VERSION)
  view.setUint8(1, sequence + (uplinkLoss ? SEQUENCE_MODULUS : 0))
  view.setInt16(2, arrivalMarginMs === undefined ? NO_FEEDBACK : clampMargin(arrivalMarginMs))
  view.setUint32(4, epoch)
  view.setUint32(8, tick)
}

export function encodeFrame(frame: Frame): Uint8Array<ArrayBuffer> {
  const encoded = new Uint8Array(FRAME_HEADER_BYTES + frame.body.length)
  writeFrameHeader(encoded, frame)
  encoded.set(frame.body, FRAME_HEADER_BYTES)
  return encoded
}

/** A meeting's frames have one size in each direction, which the caller knows from the suite. */
export function decodeFrame(encoded: Uint8Array, bodyBytes: number): Frame | DecodeFailure {
  if (encoded.length > 0 && encoded[0] !== PROTOCOL_VERSION) return 'version'
  if (encoded.length !== FRAME_HEADER_BYTES + bodyBytes) return 'size'
  return readFrame(encoded)
}

/** Checks nothing. The bytes must be at least as long as a header. */
export function readFrame(encoded: Uint8Array): Frame {
  const view = viewOf(encoded)
  const arrivalMarginMs = view.getInt16(2)
  return {
    sequence: view.getUint8(1) % SEQUENCE_MODULUS,
    uplinkLoss: view.getUint8(1) >= SEQUENCE_MODULUS || undefined,
    arrivalMarginMs: arrivalMarginMs === NO_FEEDBACK ? undefined : arrivalMarginMs,
    epoch: view.getUint32(4),
    tick: view.getUint32(8),
    body: encoded.subarray(FRAME_HEADER_BYTES),
  }
}
