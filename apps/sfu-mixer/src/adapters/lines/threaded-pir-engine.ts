import { pirCostOf } from '@sotto/he-wasm/lines'
import type { QueriedMethod } from '@sotto/he-wasm/mixer/lines'
import { MAILBOX_BYTES, type QueryPart } from '@sotto/protocol'
import type { PirEngine } from '../../core/features/lines/pir-engine.ts'
import { lines } from '../../core/features/lines/pir-server.ts'
import type { Feature } from '../../core/meeting/feature.ts'
import { ThreadPool } from '../threads/thread-pool.ts'
import type { WorkerThread } from '../threads/worker-thread.ts'
import type { Command, Reply } from './worker.ts'

/** With this many subrounds unanswered, the answers to another would come too late. */
const MAX_PENDING = 2

type Deliver = Parameters<PirEngine['serve']>[2]

let lastJob = 0

/** Private lines, on threads of their own. On a mixing thread, one FastPIR answer would delay every tick. */
export function threadedLines(maxThreads: number, onFailure: (error: Error) => void): Feature {
  const pool = new ThreadPool<Command, Reply>(new URL('worker.ts', import.meta.url), maxThreads, onFailure)
  return {
    ...lines((method, failed) => new ThreadedPirEngine(pool, method, failed)),
    close: () => pool.close(),
  }
}

/** Answers one meeting's PIR queries on a worker thread. */
class ThreadedPirEngine implements PirEngine {
  readonly #job = ++lastJob
  readonly #method: QueriedMethod
  readonly #thread: WorkerThread<Command, Reply>
  readonly #pending: Deliver[] = []
  #load = 0

  constructor(pool: ThreadPool<Command, Reply>, method: QueriedMethod, failed: () => void) {
    this.#method = method
    this.#thread = pool.choose()
    this.#thread.jobs.set(this.#job, {
      load: () => this.#load,
      failed,
      receive: ({ seat, answer, last }) => (last ? this.#pending.shift() : this.#pending[0])!(seat, answer),
    })
    this.#thread.send(this.#job, { type: 'open', method })
  }

  get behind(): boolean {
    return this.#pending.length >= MAX_PENDING
  }

  addPiece(seat: number, part: QueryPart, index: number, bytes: Uint8Array): void {
    this.#thread.send(this.#job, { type: 'piece', piece: [seat, part, index, new Uint8Array(bytes)] })
  }

  commit(seat: number): void {
    this.#thread.send(this.#job, { type: 'commit', seat })
  }

  remove(seat: number): void {
    this.#thread.send(this.#job, { type: 'remove', seat })
  }

  serve(mailboxes: Uint8Array, seats: readonly number[], deliver: Deliver): void {
    this.#load = seats.length * pirCostOf(this.#method, mailboxes.length / MAILBOX_BYTES).cores
    this.#pending.push(deliver)
    this.#thread.send(this.#job, { type: 'serve', mailboxes, seats })
    this.#thread.flush()
  }

  close(): void {
    this.#thread.jobs.delete(this.#job)
    this.#thread.send(this.#job, { type: 'close' })
  }
}
