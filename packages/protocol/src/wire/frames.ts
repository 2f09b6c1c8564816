// A frame carries one tick of encrypted audio over a data channel.
import { type DecodeFailure, PROTOCOL_VERSION, viewOf } from './encoding.ts'

export const FRAME_HEADER_BYTES = 17

/** The epoch of the all-zero frames that a client receives while it is not being mixed. */
export const NO_EPOCH = 0

export const LAST_TICK = 0xffff_ffff

export const SEQUENCE_MODULUS = 128

const NO_FEEDBACK = -0x8000

/** A feature may send small frames with a body of this size beside the meeting's, on the same lanes. */
export const SIDE_FRAME_BODY_BYTES = 200

export interface FrameHeader {
  epoch: number
  /** Names the room keys, within the epoch. A side frame has none. */
  generation?: number
  tick: number
  /** Uplink: the sender's count of frames. Downlink: the uplink frame that `arrivalMarginMs` describes. */
  sequence: number
  /** Downlink only: something that the client sent since the last tick was lost or reordered. */
  uplinkLoss?: boolean
  /** Downlink only: how early the tightest recent uplink frame was for its tick. Negative if it was late. */
  arrivalMarginMs?: number
  /** Downlink only: the listener's own frame that went into this mix, if one did. */
  mixedSequence?: number
}

export interface Frame extends FrameHeader {
  body: Uint8Array
}

/** Headers pass through this, since making a view for each frame costs more than copying one. */
const scratch = new Uint8Array(FRAME_HEADER_BYTES)
const view = viewOf(scratch)

const clampMargin = (ms: number): number => Math.max(-0x7fff, Math.min(0x7fff, Math.floor(ms)))

export function writeFrameHeader(frame: Uint8Array, header: FrameHeader): void {
  const { epoch, generation = 0, tick, sequence, uplinkLoss, arrivalMarginMs, mixedSequence } = header
  view.setUint8(0, PROTOCOL_VERSION)
  view.setUint8(1, sequence + (uplinkLoss ? SEQUENCE_MODULUS : 0))
  view.setInt16(2, arrivalMarginMs === undefined ? NO_FEEDBACK : clampMargin(arrivalMarginMs))
  view.setUint32(4, epoch)
  view.setUint32(8, tick)
  view.setUint8(12, mixedSequence === undefined ? 0 : SEQUENCE_MODULUS + mixedSequence)
  view.setUint32(13, generation)
  frame.set(scratch)
}

export function encodeFrame(frame: Frame): Uint8Array<ArrayBuffer> {
  const encoded = new Uint8Array(FRAME_HEADER_BYTES + frame.body.length)
  writeFrameHeader(encoded, frame)
  encoded.set(frame.body, FRAME_HEADER_BYTES)
  return encoded
}

/** The caller knows from the suite which sizes a body can have. */
export function decodeFrame(encoded: Uint8Array, ...bodySizes: number[]): Frame | DecodeFailure {
  if (encoded.length > 0 && encoded[0] !== PROTOCOL_VERSION) return 'version'
  if (!bodySizes.includes(encoded.length - FRAME_HEADER_BYTES)) return 'size'
  return readFrame(encoded)
}

/** Checks nothing. The bytes must be at least as long as a header. */
export function readFrame(encoded: Uint8Array): Frame {
  for (let i = 0; i < FRAME_HEADER_BYTES; i++) scratch[i] = encoded[i]!
  const arrivalMarginMs = view.getInt16(2)
  return {
    sequence: view.getUint8(1) % SEQUENCE_MODULUS,
    uplinkLoss: view.getUint8(1) >= SEQUENCE_MODULUS || undefined,
    arrivalMarginMs: arrivalMarginMs === NO_FEEDBACK ? undefined : arrivalMarginMs,
    epoch: view.getUint32(4),
    generation: view.getUint32(13) || undefined,
    tick: view.getUint32(8),
    mixedSequence: view.getUint8(12) >= SEQUENCE_MODULUS ? view.getUint8(12) % SEQUENCE_MODULUS : undefined,
    body: encoded.subarray(FRAME_HEADER_BYTES),
  }
}
