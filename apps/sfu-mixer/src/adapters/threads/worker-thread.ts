import { Worker } from 'node:worker_threads'

/** Waking a thread costs more than adding a frame, so commands wait this long for others, unless a tick ends. */
const GATHER_MS = 2

/** Commands and replies name their *part*: one tenant's work on one thread. */
export interface OfPart {
  part: number
}

export interface ThreadJob<Reply> {
  /** The cores that it expects to take of this thread. */
  load(): number
  receive(reply: Reply): void
  lost(): void
}

/** The main thread's end of a worker thread. */
export class WorkerThread<Command, Reply extends OfPart> {
  /** By part. */
  readonly jobs = new Map<number, ThreadJob<Reply>>()
  readonly started: Promise<void>
  ready = false
  readonly #worker: Worker
  #outbox: Command[] = []

  constructor(script: URL, onFailure: (error: Error) => void) {
    this.#worker = new Worker(script)
    const started = Promise.withResolvers<void>()
    this.started = started.promise
    this.#worker.on('message', (reply: Reply | 'ready') => {
      if (reply !== 'ready') return this.jobs.get(reply.part)?.receive(reply)
      this.ready = true
      started.resolve()
    })
    this.#worker.once('error', (error: Error) => {
      started.reject(error)
      onFailure(error)
      for (const tenant of this.jobs.values()) tenant.lost()
    })
    // Only the first thread's start is waited for.
    this.started.catch(() => {})
  }

  get load(): number {
    return [...this.jobs.values()].reduce((sum, tenant) => sum + tenant.load(), 0)
  }

  send(command: Command): void {
    if (this.#outbox.push(command) === 1) setTimeout(() => this.flush(), GATHER_MS)
  }

  flush(): void {
    // oxlint-disable-next-line unicorn/require-post-message-target-origin
    if (this.#outbox.length > 0) this.#worker.postMessage(this.#outbox)
    this.#outbox = []
  }

  async close(): Promise<void> {
    await this.#worker.terminate()
  }
}
