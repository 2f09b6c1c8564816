import { type JointKey, loadThresholdCkks } from '@sotto/he-wasm/member/polls'
import type { Scaling } from '@sotto/he-wasm/polls'

/** The homomorphic steps of a poll, for voters and trustees. It runs in the crypto worker. */
export class PollJobs {
  /** Every tab loads this at the start, so that no later request shows who is a voter or a trustee. */
  preload(): void {
    void loadThresholdCkks()
  }

  async dealShares(
    commonSeed: Uint8Array,
    count: number,
  ): Promise<{ shares: Uint8Array[]; publicKey: Uint8Array }> {
    return (await loadThresholdCkks()).generateKeyShares(commonSeed, count)
  }

  /** Loads all that a ballot under this key needs, so that closing the poll need not wait for it. */
  async prepareBallot(key: JointKey): Promise<void> {
    const cipher = await loadThresholdCkks()
    cipher.prepare(key)
  }

  async encryptBallot(key: JointKey, values: readonly number[], scaling: Scaling): Promise<Uint8Array> {
    return (await loadThresholdCkks()).encrypt(key, values, scaling)
  }

  async createDecryptionShares(
    keyShares: readonly Uint8Array[],
    total: Uint8Array,
    scaling: Scaling,
  ): Promise<Uint8Array[]> {
    return (await loadThresholdCkks()).decryptionShares(keyShares, total, scaling)
  }
}
