import type { QueryPart } from '@sotto/protocol'

/** Answers one meeting's queries by one method. It has no key, and cannot tell which mailbox a query is for. */
export interface PirResponder {
  /** Pieces come in their order, and have been checked. A query's first piece drops one that was left unfinished. */
  addPiece(client: number, part: QueryPart, index: number, piece: Uint8Array): void
  /** The query that has been taken, which is whole, replaces the one in force. */
  commit(client: number): void
  /** Takes a subround's mailboxes, end to end. */
  setDatabase(mailboxes: Uint8Array): void
  /** The client must have a query in force, and all its keys. */
  answer(client: number, out: Uint8Array): void
  remove(client: number): void
  close(): void
}
