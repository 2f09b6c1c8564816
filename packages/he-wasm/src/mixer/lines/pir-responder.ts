import type { QueryPart } from '@sotto/protocol'

/** Answers one meeting's PIR queries by one method. It cannot tell which mailbox a query asks for. */
export interface PirResponder {
  /** Pieces must be checked and in order. A query's first piece discards any unfinished query. */
  addPiece(client: number, part: QueryPart, index: number, piece: Uint8Array): void
  /** Puts the uploaded query, which must be complete, in force in place of the last. */
  commit(client: number): void
  /** Takes a subround's mailboxes, concatenated. */
  setDatabase(mailboxes: Uint8Array): void
  /** The client must have a query in force, and all its keys. */
  answer(client: number, out: Uint8Array): void
  remove(client: number): void
  close(): void
}
