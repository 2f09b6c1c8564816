import { type OfPart, WorkerThread } from './worker-thread.ts'

/** In cores. Below this a thread is not worth sparing: sharing a meeting costs an exchange of sums in every tick. */
const LIGHT_LOAD = 0.1

/** Threads of one kind. Each takes memory, so the next is started only when all the others have work. */
export class ThreadPool<Command, Reply extends OfPart> {
  readonly #script: URL
  readonly #most: number
  readonly #onFailure: (error: Error) => void
  #threads: WorkerThread<Command, Reply>[] = []

  constructor(script: URL, most: number, onFailure: (error: Error) => void) {
    this.#script = script
    this.#most = most
    this.#onFailure = onFailure
  }

  async start(threads = 1): Promise<void> {
    await Promise.all(Array.from({ length: threads }, () => this.#add().started))
  }

  /** The thread for some more work, which would rather join what is already on `familiar`. */
  choose(familiar?: WorkerThread<Command, Reply>): WorkerThread<Command, Reply> {
    const byLoad = this.#threads
      .map((thread) => ({ thread, load: thread.load }))
      .sort((a, b) => a.load - b.load)
    const least = byLoad[0]?.load ?? Infinity
    if (least > LIGHT_LOAD / 2 && this.#threads.length < this.#most) this.#add()
    // A tick would have to wait for a thread that is still starting.
    const best = byLoad.find(({ thread }) => thread.ready)
    if (!best) return this.#threads[0]!
    return familiar && familiar.load < best.load + LIGHT_LOAD ? familiar : best.thread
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
