import { z } from 'zod'
import { MemberId } from '../session/roster.ts'
import { bytes, u32 } from '../wire/encoding.ts'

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
