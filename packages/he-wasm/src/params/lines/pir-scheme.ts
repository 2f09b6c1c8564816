import type { QueryPart } from '@sotto/protocol'

export interface PirScheme {
  /** Beyond this, answers are too large for a data channel, or too noisy. */
  readonly maxMailboxes: number
  readonly pieceBytes: number
  readonly keyPieces: number
  queryPieces(mailboxes: number): number
  answerBytes(mailboxes: number): number
  /** Microseconds on the reference core: to prepare a subround's mailboxes, to make one answer, and to take one piece. */
  workMicros(mailboxes: number): { database: number; answer: number; piece: number }
  /** Whether a piece of the right size holds coefficients in range. No responder may be given any other. */
  inRange(part: QueryPart, index: number, piece: Uint8Array): boolean
}
