import { equalBytes } from '@noble/curves/utils.js'
import type { PirClient, PirClientFactories } from '@sotto/he-wasm/member/lines'
import type { RetrievalMethod } from '@sotto/protocol'

/** Keeps the private-retrieval client of the last key, since loading a key takes milliseconds. */
export class PirClientCache {
  readonly #factories: PirClientFactories
  #open: { key: Uint8Array; client: PirClient } | undefined

  constructor(factories: PirClientFactories) {
    this.#factories = factories
  }

  clientFor(method: RetrievalMethod, key: Uint8Array): PirClient {
    if (this.#open && !equalBytes(this.#open.key, key)) this.close()
    return (this.#open ??= { key, client: this.#factories[method].open(key) }).client
  }

  close(): void {
    this.#open?.client.close()
    this.#open = undefined
  }
}
