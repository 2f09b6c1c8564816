import type { QueryPart } from '@sotto/protocol'

/** The public facts about one method of retrieval. Queries and rotation keys are uploaded in pieces. */
export interface PirScheme {
  /** Beyond this, answers are too large for a data channel, or too noisy. */
  readonly maxMailboxes: number
  readonly pieceBytes: number
  readonly keyPieces: number
  queryPieces(mailboxes: number): number
  answerBytes(mailboxes: number): number
  /** Microseconds on the reference CPU core: to encode the database, to answer, and to load a piece. */
  workMicros(mailboxes: number): { database: number; answer: number; piece: number }
  /** Whether a piece of the right size has its coefficients in range. A responder must be given no other. */
  inRange(part: QueryPart, index: number, piece: Uint8Array): boolean
}
