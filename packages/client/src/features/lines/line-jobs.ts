import { loadPirClients } from '@sotto/he-wasm/member/lines'
import type { RetrievalMethod } from '@sotto/protocol'
import { PirClientCache } from './media/pir-client-cache.ts'

export interface PirKey {
  key: Uint8Array
  rotationKeys: Uint8Array[]
}

/** Makes keys and queries for private information retrieval (PIR). It runs in the crypto worker. */
export class LineJobs {
  #clients: PirClientCache | undefined

  /** Every tab loads this at the start, so that no later request shows who uses a line. */
  preload(): void {
    void loadPirClients()
  }

  async createKey(method: RetrievalMethod): Promise<PirKey> {
    const key = (await loadPirClients())[method].createKey()
    return { key, rotationKeys: (await this.#cache()).clientFor(method, key).rotationKeys() }
  }

  /** Returns all pieces of the query at once, so that the time taken by any one of them reveals nothing. */
  async createQuery(
    method: RetrievalMethod,
    key: Uint8Array,
    mailbox: number,
    mailboxes: number,
  ): Promise<Uint8Array[]> {
    return (await this.#cache()).clientFor(method, key).query(mailbox, mailboxes)
  }

  close(): void {
    this.#clients?.close()
  }

  async #cache(): Promise<PirClientCache> {
    const clients = await loadPirClients()
    return (this.#clients ??= new PirClientCache(clients))
  }
}
