/** Makes PIR queries and decodes their answers, under a key that only this client has. */
export interface PirClient {
  /** The pieces of the Galois keys, which the server needs once. They are public. */
  rotationKeys(): Uint8Array[]
  query(mailbox: number, mailboxes: number): Uint8Array[]
  /** The answer must have its method's size, but may hold any bytes. */
  decode(answer: Uint8Array, mailbox: number): Uint8Array
  close(): void
}

export interface PirClientFactory {
  createKey(): Uint8Array
  open(key: Uint8Array): PirClient
}
