import { MediaSupervisor, type SupervisorEvents } from './media-supervisor.ts'
import type { MediaOptions } from './mediasoup-worker.ts'

/** The mediasoup workers, which each have their own ports. All of a client's lanes use the same worker. */
export class MediaWorkerPool {
  readonly #workers: MediaSupervisor[]

  constructor(workers: readonly MediaOptions[], events: SupervisorEvents) {
    this.#workers = workers.map((options) => new MediaSupervisor(options, events))
  }

  get running(): boolean {
    return this.#workers.every(({ running }) => running)
  }

  get leastUsed(): MediaSupervisor {
    return this.#workers.reduce((a, b) => (b.clients.size < a.clients.size ? b : a))
  }

  /** Starts one after another, so that a failure names the first port that is at fault. */
  async start(): Promise<void> {
    for (const worker of this.#workers) await worker.start()
  }

  /** The CPU time that the running workers have used. */
  async cpuMs(): Promise<number> {
    const times = await Promise.all(this.#workers.map((worker) => worker.cpuMs()))
    return times.reduce((sum, ms) => sum + ms)
  }

  async close(): Promise<void> {
    await Promise.all(this.#workers.map((worker) => worker.close()))
  }
}
