// In every round each client sends one dial message, real or a dummy, and receives everyone else's.
import { z } from 'zod'
import { MemberId } from '../session/roster.ts'
import { bytes, u32 } from '../wire/encoding.ts'

export const CALL_ID_BYTES = 16
/** Dial messages per offer or reply. More would make each smaller, but a call slower to start. */
export const HANDSHAKE_PIECES = 2
export const HANDSHAKE_PIECE_BYTES = 688

/** Sealed to the other end's `KeyBundle`. It is a tuple to save bytes, since everyone receives it. */
export const Dial = z.tuple([
  /** `ring` carries a piece of the caller's offer, and `reply` one of the callee's. The rest are zeros. */
  z.enum(['ring', 'reply', 'talk', 'end']),
  /** The sender's count of this call's rounds, their member number, and their mailbox's seat. */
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
