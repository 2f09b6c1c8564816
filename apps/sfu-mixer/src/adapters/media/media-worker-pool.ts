import { MediaSupervisor } from './media-supervisor.ts'
import type { MediaOptions } from './mediasoup-worker.ts'

export interface PoolEvents {
  restarting(): void
  gaveUp(cause: unknown): void
}

export interface WorkerAssignment {
  readonly supervisor: MediaSupervisor
  release(): void
}

/** Spreads clients over the mediasoup workers, which each have their own ports. A client uses only one. */
export class MediaWorkerPool {
  /** `clients` holds a callback for each client, for when the worker dies. */
  readonly #workers: { supervisor: MediaSupervisor; clients: Set<() => void> }[]

  constructor(workers: readonly MediaOptions[], events: PoolEvents) {
    this.#workers = workers.map((options) => {
      const clients = new Set<() => void>()
      const lost = (): void => {
        events.restarting()
        for (const notify of clients) notify()
      }
      return {
        clients,
        supervisor: new MediaSupervisor(options, { lost, gaveUp: (cause) => events.gaveUp(cause) }),
      }
    })
  }

  get running(): boolean {
    return this.#workers.every(({ supervisor }) => supervisor.running)
  }

  /** Starts one after another, so that a failure names the first port that is at fault. */
  async start(): Promise<void> {
    for (const { supervisor } of this.#workers) await supervisor.start()
  }

  /** Assigns a client to the worker that has the fewest. */
  assign(lost: () => void): WorkerAssignment {
    const { supervisor, clients } = this.#workers.reduce((a, b) => (b.clients.size < a.clients.size ? b : a))
    clients.add(lost)
    return { supervisor, release: () => void clients.delete(lost) }
  }

  /** The CPU time that the running workers have used. */
  async cpuMs(): Promise<number> {
    const times = await Promise.all(this.#workers.map(({ supervisor }) => supervisor.cpuMs()))
    return times.reduce((sum, ms) => sum + ms)
  }

  async close(): Promise<void> {
    await Promise.all(this.#workers.map(({ supervisor }) => supervisor.close()))
  }
}
