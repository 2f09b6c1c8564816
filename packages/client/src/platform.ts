import type { TimeSource } from './runtime/clock.ts'
import type { Network } from './transport/network.ts'
import type { KeyGenerator } from './crypto/key-generator.ts'
import type { MediaPipeline, PipelineEvent } from './media/media-pipeline.ts'
import type { CryptoWorker } from './features/crypto-worker.ts'

/** Everything that differs between a tab, a script and a simulation. */
export interface Platform extends TimeSource {
  network: Network
  openPipeline(emit: (event: PipelineEvent) => void): MediaPipeline
  openKeyGenerator(): KeyGenerator
  /** A platform without this takes no part in private lines or polls. */
  openCryptoWorker?(): CryptoWorker
}
