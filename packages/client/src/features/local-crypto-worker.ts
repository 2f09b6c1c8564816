import { loadPirClients } from '@sotto/he-wasm/member/lines'
import { type JointKey, loadThresholdCkks } from '@sotto/he-wasm/member/polls'
import type { Scaling } from '@sotto/he-wasm/polls'
import type { RetrievalMethod } from '@sotto/protocol'
import { RetrieverCache } from './lines/media/retriever-cache.ts'
import type { CryptoWorker } from './crypto-worker.ts'

/** Does the work on the calling thread. */
export class LocalCryptoWorker implements CryptoWorker {
  #lineKey: RetrieverCache | undefined

  async createLineKey(method: RetrievalMethod): ReturnType<CryptoWorker['createLineKey']> {
    const key = (await loadPirClients())[method].createKey()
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
    return (await loadThresholdCkks()).generateKeyShares(commonSeed, count)
  }

  async prepareBallot(key: JointKey): Promise<void> {
    ;(await loadThresholdCkks()).prepare(key)
  }

  async encryptBallot(key: JointKey, values: readonly number[], scaling: Scaling): Promise<Uint8Array> {
    return (await loadThresholdCkks()).encrypt(key, values, scaling)
  }

  async decryptPartly(
    shares: readonly Uint8Array[],
    total: Uint8Array,
    scaling: Scaling,
  ): Promise<Uint8Array[]> {
    return (await loadThresholdCkks()).decryptionShares(shares, total, scaling)
  }

  close(): void {
    this.#lineKey?.close()
  }

  async #openKey(): Promise<RetrieverCache> {
    const retrievers = await loadPirClients()
    return (this.#lineKey ??= new RetrieverCache(retrievers))
  }
}
