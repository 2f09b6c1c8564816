import type { EpochSecret } from '@sotto/he-wasm/member'
import type { Settings } from '@sotto/protocol'

/** The leader's homomorphic work. A tab does it in a worker, so that it never holds up the sound. */
export interface KeyGenerator {
  createSecret(settings: Settings): Promise<EpochSecret>
  createMask(settings: Settings, secret: EpochSecret, open: boolean): Promise<Uint8Array>
  /** Called only in a suite whose mixer needs keys. */
  createRelinKeys?(settings: Settings, secret: EpochSecret): Promise<Uint8Array>
  close(): void
}
