/** One client's way to ask for a mailbox and to read the answer, under a key that nobody else has. */
export interface PirClient {
  /** Pieces that the server needs once. They are public. */
  rotationKeys(): Uint8Array[]
  query(mailbox: number, mailboxes: number): Uint8Array[]
  /** The answer must have its method's size. Its bytes may be anything. */
  decode(answer: Uint8Array, mailbox: number): Uint8Array
  close(): void
}

export interface PirClientFactory {
  createKey(): Uint8Array
  open(key: Uint8Array): PirClient
}
