import { Worker } from 'node:worker_threads'

/** Waking a thread costs more than adding a frame, so commands are batched for this long or until `flush`. */
const BATCH_MS = 2

/** Every command and reply names its job, which is one meeting's work on one thread. */
export interface OfJob {
  job: number
}

export interface ThreadJob<Reply> {
  /** The share of a CPU core that the job expects to use. */
  load(): number
  receive(reply: Reply): void
  failed(): void
}

/** The main thread's handle on a worker thread. It batches commands, and passes each reply to its job. */
export class WorkerThread<Command, Reply extends OfJob> {
  readonly jobs = new Map<number, ThreadJob<Reply>>()
  readonly started: Promise<void>
  ready = false
  readonly #worker: Worker
  #outbox: (Command & OfJob)[] = []

  constructor(script: URL, onFailure: (error: Error) => void) {
    this.#worker = new Worker(script)
    const started = Promise.withResolvers<void>()
    this.started = started.promise
    this.#worker.on('message', (reply: Reply | 'ready') => {
      if (reply !== 'ready') return this.jobs.get(reply.job)?.receive(reply)
      this.ready = true
      started.resolve()
    })
    this.#worker.once('error', (error: Error) => {
      started.reject(error)
      onFailure(error)
      for (const job of this.jobs.values()) job.failed()
    })
    // A thread that is added later has nobody waiting for it to start.
    this.started.catch(() => {})
  }

  get load(): number {
    return [...this.jobs.values()].reduce((sum, job) => sum + job.load(), 0)
  }

  /** Put only copies of received bytes in a command, since posting a view clones its whole buffer. */
  send(job: number, command: Command): void {
    if (this.#outbox.push({ ...command, job }) === 1) setTimeout(() => this.flush(), BATCH_MS)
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
