import { pirCostOf } from '@sotto/he-wasm/lines'
import type { QueriedMethod } from '@sotto/he-wasm/mixer/lines'
import { MAILBOX_BYTES, type QueryPart } from '@sotto/protocol'
import type { PirEngine } from '../../core/index.ts'
import { ThreadPool } from '../threads/thread-pool.ts'
import type { WorkerThread } from '../threads/worker-thread.ts'
import type { Command, Reply } from './commands.ts'

/** With this many subrounds unanswered, another would be stale. */
const MOST_PENDING = 2

type Deliver = Parameters<PirEngine['serve']>[2]

/** These are not the mixing threads, where one answer of FastPIR would hold up every meeting's tick. */
export function linePool(most: number, onFailure: (error: Error) => void): ThreadPool<Command, Reply> {
  return new ThreadPool(new URL('worker.ts', import.meta.url), most, onFailure)
}

let parts = 0

export class ThreadedPirEngine implements PirEngine {
  readonly #part = ++parts
  readonly #method: QueriedMethod
  readonly #thread: WorkerThread<Command, Reply>
  readonly #pending: Deliver[] = []
  #load = 0

  constructor(pool: ThreadPool<Command, Reply>, method: QueriedMethod, failed: () => void) {
    this.#method = method
    this.#thread = pool.choose()
    this.#thread.jobs.set(this.#part, {
      load: () => this.#load,
      lost: failed,
      receive: ({ seat, answer, last }) => (last ? this.#pending.shift() : this.#pending[0])!(seat, answer),
    })
    this.#thread.send({ part: this.#part, type: 'open', method })
  }

  get behind(): boolean {
    return this.#pending.length >= MOST_PENDING
  }

  addPiece(seat: number, part: QueryPart, index: number, bytes: Uint8Array): void {
    // A copy, or the socket's whole buffer would be cloned with it.
    this.#thread.send({ part: this.#part, type: 'take', piece: [seat, part, index, new Uint8Array(bytes)] })
  }

  commit(seat: number): void {
    this.#thread.send({ part: this.#part, type: 'commit', seat })
  }

  remove(seat: number): void {
    this.#thread.send({ part: this.#part, type: 'remove', seat })
  }

  serve(mailboxes: Uint8Array, seats: readonly number[], deliver: Deliver): void {
    this.#load = seats.length * pirCostOf(this.#method, mailboxes.length / MAILBOX_BYTES).cores
    this.#pending.push(deliver)
    this.#thread.send({ part: this.#part, type: 'serve', mailboxes, seats })
    this.#thread.flush()
  }

  close(): void {
    this.#thread.jobs.delete(this.#part)
    this.#thread.send({ part: this.#part, type: 'close' })
  }
}
