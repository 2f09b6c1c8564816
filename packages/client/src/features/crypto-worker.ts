import type { JointKey } from '@sotto/he-wasm/member/polls'
import type { Scaling } from '@sotto/he-wasm/polls'
import type { RetrievalMethod } from '@sotto/protocol'

/** A member's homomorphic work apart from sound. A tab does it in a worker, which it starts when first needed. */
export interface CryptoWorker {
  createLineKey(method: RetrievalMethod): Promise<{ key: Uint8Array; rotationKeys: Uint8Array[] }>
  /** All pieces at once, so that the time that one of them takes says nothing. */
  createQuery(
    method: RetrievalMethod,
    key: Uint8Array,
    mailbox: number,
    mailboxes: number,
  ): Promise<Uint8Array[]>
  dealShares(commonSeed: Uint8Array, count: number): Promise<{ shares: Uint8Array[]; publicKey: Uint8Array }>
  /** Loads all that a ballot under this key needs, so that the close need not wait for it. */
  prepareBallot(key: JointKey): Promise<void>
  encryptBallot(key: JointKey, values: readonly number[], scaling: Scaling): Promise<Uint8Array>
  decryptPartly(shares: readonly Uint8Array[], total: Uint8Array, scaling: Scaling): Promise<Uint8Array[]>
  close(): void
}
