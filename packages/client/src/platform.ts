import type { Network } from './transport/network.ts'
import type { KeyGenerator } from './crypto/key-generator.ts'
import type { MediaPipeline, PipelineEvent } from './media/media-pipeline.ts'
import type { CryptoWorker } from './features/crypto-worker.ts'

/** All that differs between a tab, a script and a simulation. */
export interface Platform {
  network: Network
  openPipeline(emit: (event: PipelineEvent) => void): MediaPipeline
  openKeyGenerator(): KeyGenerator
  /** A platform without this takes no part in private lines or polls. */
  openCryptoWorker?(): CryptoWorker
  /** Milliseconds on a steady clock, which still holds after a reload. */
  now(): number
  /** Milliseconds since 1970, by the calendar. Only certificates need it. */
  date(): number
  /** Gives a function that cancels. No sound depends on these, since hidden tabs slow them down. */
  after(ms: number, callback: () => void): () => void
}

export const realTime: Pick<Platform, 'now' | 'date' | 'after'> = {
  date: () => Date.now(),
  now: () => performance.timeOrigin + performance.now(),
  after(ms, callback) {
    const timer = setTimeout(callback, ms)
    return () => clearTimeout(timer)
  },
}
