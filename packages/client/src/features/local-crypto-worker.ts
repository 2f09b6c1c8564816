import type { CryptoWorker } from './crypto-worker.ts'
import { createFeatureJobs } from './worker-features.ts'

/** Runs the features' jobs on the calling thread. */
export class LocalCryptoWorker implements CryptoWorker {
  readonly #jobs = createFeatureJobs()

  preload(): void {
    for (const jobs of Object.values(this.#jobs)) jobs.preload?.()
  }

  run(feature: string, job: string, args: unknown[]): Promise<unknown> {
    const jobs = this.#jobs[feature] as Record<string, (...args: unknown[]) => Promise<unknown>>
    return jobs[job]!(...args)
  }

  close(): void {
    for (const jobs of Object.values(this.#jobs)) jobs.close?.()
  }
}
