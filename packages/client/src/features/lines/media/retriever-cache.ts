import { equalBytes } from '@noble/curves/utils.js'
import type { PirClient, PirClientFactories } from '@sotto/he-wasm/member/lines'
import type { RetrievalMethod } from '@sotto/protocol'

/** Keeps the private-retrieval client of the last key, since loading a key takes milliseconds. */
export class RetrieverCache {
  readonly #retrievers: PirClientFactories
  #open: { key: Uint8Array; retriever: PirClient } | undefined

  constructor(retrievers: PirClientFactories) {
    this.#retrievers = retrievers
  }

  retriever(method: RetrievalMethod, key: Uint8Array): PirClient {
    if (this.#open && !equalBytes(this.#open.key, key)) this.close()
    return (this.#open ??= { key, retriever: this.#retrievers[method].open(key) }).retriever
  }

  close(): void {
    this.#open?.retriever.close()
    this.#open = undefined
  }
}
