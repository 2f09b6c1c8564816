// Packed PIR. Many mailboxes share a plaintext of the masks' ring, and a query has one ciphertext for each
// plaintext. One encrypts the monomial that shifts the wanted mailbox to the front, and the rest zero.
import { MAILBOX_BYTES } from '@sotto/protocol'
import { LEVELS } from '../compact/parameters.ts'
import { allBelow } from '../rlwe/bits.ts'
import { FRESH_VARIANCE, SEED_BYTES } from '../rlwe/parameters.ts'
import type { PirScheme } from './pir-scheme.ts'

const RING = LEVELS[128].large
const { n, q, qBits } = RING
const PLAIN_BITS = 20
/** The first prime above 2^20 that is 1 mod 2n, for the reason given at `Level`. */
const T = 1_073_153
/** The bits that an answer's coefficients keep. */
const [DOWN_C0_BITS, DOWN_C1_BITS] = [24, 29]
const used = (8 * MAILBOX_BYTES) / PLAIN_BITS
const downC0Bytes = (used * DOWN_C0_BITS) / 8

export const PACKED = {
  ...RING,
  plainBits: PLAIN_BITS,
  t: T,
  /** The coefficients of one mailbox. */
  used,
  precision: [DOWN_C0_BITS, DOWN_C1_BITS],
  perPlaintext: Math.floor(n / used),
} as const

/** A wrong coefficient loses one packet. At this many standard deviations, that is one in 5 billion. */
const LEAST_SIGMAS = 7

const plaintextsFor = (mailboxes: number): number => Math.ceil(mailboxes / PACKED.perPlaintext)

/** The error's variance has a fixed part from modulus switching, and a part from each mailbox's product. */
const rounding = (bits: number): number => (T / 2 ** bits) ** 2 / 12
const FIXED_VARIANCE = rounding(DOWN_C0_BITS) + ((2 * n) / 3) * rounding(DOWN_C1_BITS)
const MAILBOX_VARIANCE = used * FRESH_VARIANCE * (4 ** PLAIN_BITS / 12) * (T / Number(q)) ** 2

export function packedMarginSigmas(mailboxes: number): number {
  return 0.5 / Math.sqrt(FIXED_VARIANCE + mailboxes * MAILBOX_VARIANCE)
}

export const PACKED_SELECTION: PirScheme = {
  maxMailboxes: Math.floor(((0.5 / LEAST_SIGMAS) ** 2 - FIXED_VARIANCE) / MAILBOX_VARIANCE),
  pieceBytes: SEED_BYTES + (n * qBits) / 8,
  keyPieces: 0,
  queryPieces: plaintextsFor,
  answerBytes: () => downC0Bytes + (n * DOWN_C1_BITS) / 8,
  workMicros: (mailboxes) => ({
    database: 15 * plaintextsFor(mailboxes),
    answer: 30 + 3 * plaintextsFor(mailboxes),
    piece: 150,
  }),
  inRange: (_part, _index, piece) => allBelow(q, qBits, piece.subarray(SEED_BYTES)),
}
