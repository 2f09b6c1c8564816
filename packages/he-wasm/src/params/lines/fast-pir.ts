// FastPIR, from section 4 of Ahmad et al., "Addra" (OSDI 2021), with the parameters of its section 5.
//
// The database is a matrix of 18-bit cells with a row for each mailbox. A plaintext holds two columns of
// 2,048 rows, one in each half of its slots. On the wire, a piece is one polynomial's residues for one prime.
import { MAILBOX_BYTES } from '@sotto/protocol'
import { allBelow } from '../rlwe/bits.ts'
import type { RnsParameters } from '../rlwe/parameters.ts'
import { Polynomial } from '../rlwe/polynomial.ts'
import type { PirScheme } from './pir-scheme.ts'

const KEY_PRIMES = [18_014_398_509_309_953n, 36_028_797_018_652_673n]
const N = 4096
const PIECE_BITS = 55

export const FAST_PIR_RING: RnsParameters = {
  name: 'fastpir',
  scheme: 'bfv',
  level: 128,
  ringSize: N,
  plainModulus: 270_337,
  primes: KEY_PRIMES.slice(0, 1),
  keyPrimes: KEY_PRIMES,
}

export const CELL_BITS = 18
export const ROWS = N / 2
export const COLUMN_PAIRS = Math.ceil((8 * MAILBOX_BYTES) / CELL_BITS / 2)
/** The only rotations that the server needs to pack the columns into one answer. */
export const ROTATIONS = Array.from({ length: Math.ceil(Math.log2(COLUMN_PAIRS)) }, (_, i) => 2 ** i)
/** A rotation has the Galois element g = 3^step mod 2n. SEAL keeps its key at index (g − 1) / 2. */
export const GALOIS_INDEXES = ROTATIONS.map((step) => Number(3n ** BigInt(step) % BigInt(2 * N)) >> 1)
/** A rotation key is two polynomials, with a residue for both primes. */
const PIECES_PER_KEY = 4

/** The paper sends whole ciphertexts. Modulus switching makes an answer small enough for the lanes. */
const ANSWER_BITS = { c0: 20, c1: 27 }
const ANSWER_C0_BYTES = (N * ANSWER_BITS.c0) / 8

const PIECE_BYTES = (N * PIECE_BITS) / 8
const blocksFor = (mailboxes: number): number => Math.ceil(mailboxes / ROWS)

export const FAST_PIR: PirScheme = {
  maxMailboxes: 16 * ROWS,
  pieceBytes: PIECE_BYTES,
  keyPieces: PIECES_PER_KEY * ROTATIONS.length,
  queryPieces: (mailboxes) => 2 * blocksFor(mailboxes),
  answerBytes: () => ANSWER_C0_BYTES + (N * ANSWER_BITS.c1) / 8,
  workMicros: (mailboxes) => ({
    database: 20_000 * blocksFor(mailboxes),
    answer: 55_000 + 5000 * blocksFor(mailboxes),
    piece: 500,
  }),
  inRange: (part, index, piece) => allBelow(KEY_PRIMES[part === 'keys' ? index % 2 : 0]!, PIECE_BITS, piece),
}

function polynomialsIn(coefficients: Uint8Array): Polynomial[] {
  const length = coefficients.length / (8 * N)
  return Array.from({ length }, (_, i) => new Polynomial(coefficients.subarray(8 * N * i, 8 * N * (i + 1))))
}

export function toPieces(coefficients: Uint8Array): Uint8Array[] {
  return polynomialsIn(coefficients).map((polynomial) => {
    const piece = new Uint8Array(PIECE_BYTES)
    polynomial.pack(PIECE_BITS, piece)
    return piece
  })
}

export function fromPieces(pieces: readonly Uint8Array[]): Uint8Array {
  const coefficients = new Uint8Array(8 * N * pieces.length)
  polynomialsIn(coefficients).forEach((polynomial, i) => polynomial.unpack(PIECE_BITS, pieces[i]!))
  return coefficients
}

export function compressAnswer(coefficients: Uint8Array, out: Uint8Array): void {
  const [c0, c1] = polynomialsIn(coefficients)
  c0!.compress(KEY_PRIMES[0]!, N, ANSWER_BITS.c0, out.fill(0))
  c1!.compress(KEY_PRIMES[0]!, N, ANSWER_BITS.c1, out.subarray(ANSWER_C0_BYTES))
}

export function decompressAnswer(answer: Uint8Array): Uint8Array {
  const coefficients = new Uint8Array(16 * N)
  const [c0, c1] = polynomialsIn(coefficients)
  c0!.decompress(KEY_PRIMES[0]!, N, ANSWER_BITS.c0, answer)
  c1!.decompress(KEY_PRIMES[0]!, N, ANSWER_BITS.c1, answer.subarray(ANSWER_C0_BYTES))
  return coefficients
}
