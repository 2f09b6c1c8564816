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

/** The mediasoup workers, each on ports of its own. All of a client's lanes end at one of them. */
export class MediaWorkerPool {
  /** With what to call for each of its clients if it dies. */
  readonly #workers: { keeper: MediaSupervisor; clients: Set<() => void> }[]

  constructor(workers: readonly MediaOptions[], events: PoolEvents) {
    this.#workers = workers.map((options) => {
      const clients = new Set<() => void>()
      const lost = (): void => {
        events.restarting()
        for (const tell of clients) tell()
      }
      return {
        clients,
        keeper: new MediaSupervisor(options, { lost, gaveUp: (cause) => events.gaveUp(cause) }),
      }
    })
  }

  get running(): boolean {
    return this.#workers.every(({ keeper }) => keeper.running)
  }

  /** In turn, so that a failure names the first port that is at fault. */
  async start(): Promise<void> {
    for (const { keeper } of this.#workers) await keeper.start()
  }

  /** Gives a client the worker that has the fewest. */
  assign(lost: () => void): WorkerAssignment {
    const { keeper, clients } = this.#workers.reduce((a, b) => (b.clients.size < a.clients.size ? b : a))
    clients.add(lost)
    return { supervisor: keeper, release: () => void clients.delete(lost) }
  }

  /** The processor time of the workers that are running now. */
  async cpuMs(): Promise<number> {
    const times = await Promise.all(this.#workers.map(({ keeper }) => keeper.cpuMs()))
    return times.reduce((sum, ms) => sum + ms)
  }

  async close(): Promise<void> {
    await Promise.all(this.#workers.map(({ keeper }) => keeper.close()))
  }
}
