// Private lines: mailboxes, rounds and dials, after Ahmad and others, "Addra" (OSDI 2021).
import { z } from 'zod'
import { bytes, type DecodeFailure, PROTOCOL_VERSION, u32, viewOf } from '../wire/encoding.ts'
import { encodeFrame, type Frame, FRAME_HEADER_BYTES, readFrame } from '../wire/frames.ts'
import { Signature, SigningKey } from '../session/identity.ts'
import { SERVER_LIMITS } from '../wire/limits.ts'
import { MemberId } from '../session/roster.ts'

/** How a client gets one mailbox without saying which. */
export const RetrievalMethod = z.enum(['all', 'packed', 'fastpir'])
export type RetrievalMethod = z.infer<typeof RetrievalMethod>

export const MAILBOX_BYTES = 200
export const MAX_MAILBOXES = SERVER_LIMITS.people.most
export const LINE_SAMPLE_RATE = 16_000

/** Everything about lines happens at a multiple of this, counted from the meeting's tick 0. */
export const LINE_STEP_MS = 80

/** FastPIR's answer costs tens of milliseconds, so its mailboxes hold three times as long a stretch of sound. */
export function subroundMsOf(method: RetrievalMethod): number {
  return method === 'fastpir' ? 3 * LINE_STEP_MS : LINE_STEP_MS
}

export const MIN_ROUND_MS = 1920
const ROUND = { mostMs: 30_720, mailboxesAtLeast: 150 }

/** Hellos and queries grow with the mailboxes. A round doubles when they do, so that their rate stays the same. */
export function roundMsOf(mailboxes: number): number {
  const doublings = Math.max(0, Math.ceil(Math.log2(mailboxes / ROUND.mailboxesAtLeast)))
  return Math.min(ROUND.mostMs, MIN_ROUND_MS * 2 ** doublings)
}

/** The time for each hello, when rounds of this length have as many mailboxes as they can. */
export function dialIntervalMs(mailboxes: number): number {
  return Math.min(MIN_ROUND_MS / ROUND.mailboxesAtLeast, ROUND.mostMs / mailboxes)
}

/** FastPIR's rotation `keys` go up once. A `query` goes up in every round. */
export const QueryPart = z.enum(['keys', 'query'])
export type QueryPart = z.infer<typeof QueryPart>

export const LineRefusal = z.enum(['size', 'range', 'turn', 'busy'])
export type LineRefusal = z.infer<typeof LineRefusal>

export const LINE_REFUSALS: Record<LineRefusal, string> = {
  size: 'a piece of a query had the wrong size',
  range: 'a piece of a query was not a ciphertext',
  turn: 'a hello or a piece of a query came twice, late, or without being asked for',
  busy: 'the server has too little time to spare for them',
}

/** Mailbox i of a round belongs to the ith seat. */
export function packSeats(seats: readonly number[]): Uint8Array {
  const packed = new Uint8Array(4 * seats.length)
  seats.forEach((seat, i) => viewOf(packed).setUint32(4 * i, seat))
  return packed
}

export function unpackSeats(packed: Uint8Array): number[] {
  const view = viewOf(packed)
  return Array.from({ length: packed.length >> 2 }, (_, i) => view.getUint32(4 * i))
}

/** What others need in order to call someone. Both keys are new in each visit. `key` signs their name and `hpkeKey`. */
export const KeyBundle = z.object({ key: SigningKey, hpkeKey: bytes(32), signature: Signature })
export type KeyBundle = z.infer<typeof KeyBundle>

export const CALL_ID_BYTES = 16
/** A call's offer and its reply each go in this many dials. More would make dials smaller, and a call slower to start. */
export const HANDSHAKE_PIECES = 2
export const HANDSHAKE_PIECE_BYTES = 688

/** Sealed to one card. A tuple, since everyone receives everyone's. */
export const Dial = z.tuple([
  /** A `ring` has a piece of the caller's offer, and a `reply` one of the callee's reply. The others have zeros. */
  z.enum(['ring', 'reply', 'talk', 'end']),
  /** The sender's count of this call's rounds, their number on the roster, and their seat, which names their mailbox. */
  u32,
  MemberId,
  u32,
  /** Random, and known only to the call's two ends. */
  bytes(CALL_ID_BYTES),
  /** Which piece this is. In a caller's `talk`, how many pieces of the reply they have. */
  z.int().min(0).max(HANDSHAKE_PIECES),
  bytes(HANDSHAKE_PIECE_BYTES),
])
export type Dial = z.infer<typeof Dial>
export const DIAL_BYTES = 784
export const DIALS_PER_MESSAGE = 64

const LINE_MARK = 0x40 | PROTOCOL_VERSION
export const LINE_UP_FRAME_BYTES = FRAME_HEADER_BYTES + MAILBOX_BYTES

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
