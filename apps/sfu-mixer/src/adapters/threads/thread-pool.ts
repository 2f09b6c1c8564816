import { type OfJob, WorkerThread } from './worker-thread.ts'

/** In CPU cores. A smaller imbalance is not worth splitting a meeting, which costs an exchange every tick. */
const LIGHT_LOAD = 0.1

/** Worker threads that run one script. Each takes memory, so another starts only when all have work. */
export class ThreadPool<Command, Reply extends OfJob> {
  readonly #script: URL
  readonly #maxThreads: number
  readonly #onFailure: (error: Error) => void
  #threads: WorkerThread<Command, Reply>[] = []

  constructor(script: URL, maxThreads: number, onFailure: (error: Error) => void) {
    this.#script = script
    this.#maxThreads = maxThreads
    this.#onFailure = onFailure
  }

  async start(threads = 1): Promise<void> {
    await Promise.all(Array.from({ length: threads }, () => this.#add().started))
  }

  /** Picks the least loaded thread, or `preferred` if that is nearly as idle. */
  choose(preferred?: WorkerThread<Command, Reply>): WorkerThread<Command, Reply> {
    const byLoad = this.#threads
      .map((thread) => ({ thread, load: thread.load }))
      .sort((a, b) => a.load - b.load)
    const lowest = byLoad[0]?.load ?? Infinity
    if (lowest > LIGHT_LOAD / 2 && this.#threads.length < this.#maxThreads) this.#add()
    // A tick would have to wait for a thread that is still starting.
    const best = byLoad.find(({ thread }) => thread.ready)
    if (!best) return this.#threads[0]!
    return preferred && preferred.load < best.load + LIGHT_LOAD ? preferred : best.thread
  }

  async close(): Promise<void> {
    await Promise.all(this.#threads.splice(0).map((thread) => thread.close()))
  }

  #add(): WorkerThread<Command, Reply> {
    const thread: WorkerThread<Command, Reply> = new WorkerThread(this.#script, (error) => {
      this.#threads = this.#threads.filter((other) => other !== thread)
      this.#onFailure(error)
    })
    this.#threads.push(thread)
    return thread
  }
}
