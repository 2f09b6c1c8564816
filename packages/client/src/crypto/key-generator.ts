import type { EpochSecret } from '@sotto/he-wasm/member'
import type { MaskKind, Settings } from '@sotto/protocol'

/** Makes the leader's homomorphic keys and masks. A tab does this in a worker, so that it never delays audio. */
export interface KeyGenerator {
  createSecret(settings: Settings): Promise<EpochSecret>
  createMask(settings: Settings, secret: EpochSecret, kind: MaskKind, open: boolean): Promise<Uint8Array>
  /** Called only for a suite whose mixer needs evaluation keys. */
  createKeys?(settings: Settings, secret: EpochSecret): Promise<Uint8Array>
  close(): void
}
