import type { CryptoWorker } from './crypto-worker.ts'
import { LineJobs } from './lines/line-jobs.ts'
import { PollJobs } from './polls/poll-jobs.ts'

/** Runs the features' jobs on the calling thread. It is apart from `Features` because it loads node-seal. */
export class LocalCryptoWorker implements CryptoWorker {
  readonly #jobs: Record<string, { preload?(): void; close?(): void }> = {
    lines: new LineJobs(),
    polls: new PollJobs(),
  }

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
