import { loadRetrievers } from '@sotto/he-wasm/member/lines'
import { type JointKey, loadPollCipher } from '@sotto/he-wasm/member/polls'
import type { Scaling } from '@sotto/he-wasm/polls'
import type { RetrievalMethod } from '@sotto/protocol'
import { RetrieverCache } from './lines/media/retriever-cache.ts'
import type { CryptoWorker } from './crypto-worker.ts'

/** Does the work on the calling thread. */
export class LocalCryptoWorker implements CryptoWorker {
  #lineKey: RetrieverCache | undefined

  async createLineKey(method: RetrievalMethod): ReturnType<CryptoWorker['createLineKey']> {
    const key = (await loadRetrievers())[method].createKey()
    return { key, rotationKeys: (await this.#openKey()).retriever(method, key).rotationKeys() }
  }

  async createQuery(
    method: RetrievalMethod,
    key: Uint8Array,
    mailbox: number,
    mailboxes: number,
  ): Promise<Uint8Array[]> {
    return (await this.#openKey()).retriever(method, key).query(mailbox, mailboxes)
  }

  async dealShares(commonSeed: Uint8Array, count: number): ReturnType<CryptoWorker['dealShares']> {
    return (await loadPollCipher()).deal(commonSeed, count)
  }

  async prepareBallot(key: JointKey): Promise<void> {
    ;(await loadPollCipher()).prepare(key)
  }

  async encryptBallot(key: JointKey, values: readonly number[], scaling: Scaling): Promise<Uint8Array> {
    return (await loadPollCipher()).encrypt(key, values, scaling)
  }

  async decryptPartly(
    shares: readonly Uint8Array[],
    total: Uint8Array,
    scaling: Scaling,
  ): Promise<Uint8Array[]> {
    return (await loadPollCipher()).partials(shares, total, scaling)
  }

  close(): void {
    this.#lineKey?.close()
  }

  async #openKey(): Promise<RetrieverCache> {
    const retrievers = await loadRetrievers()
    return (this.#lineKey ??= new RetrieverCache(retrievers))
  }
}
