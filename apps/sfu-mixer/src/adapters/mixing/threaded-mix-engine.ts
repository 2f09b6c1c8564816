import { aggregateSums, demandOf, type Suite, suiteOf, sumsBytes } from '@sotto/he-wasm'
import type { Mask, SeatMasks } from '@sotto/he-wasm/mixer'
import { LIMITS, type MaskKind, type Settings } from '@sotto/protocol'
import {
  type ClosedTick,
  type MixEngine,
  type MixListener,
  RenderQueue,
} from '../../core/mixing/mix-engine.ts'
import { ThreadPool } from '../threads/thread-pool.ts'
import type { WorkerThread } from '../threads/worker-thread.ts'
import { type Command, mapMasks, type MaskNumbers, type Reply } from './commands.ts'

interface Job {
  readonly number: number
  readonly thread: WorkerThread<Command, Reply>
  seats: number
  readonly waiting: MixListener[]
  readonly summing: ((sums: Uint8Array) => void)[]
}

interface NumberedMask extends Mask {
  readonly number: number
  /** Only keys have this. It loads them on that job's thread, unless they are there already. */
  provide?(job: Job): void
}

export interface EngineEvents {
  skipped(): void
  failed(): void
}

let lastNumber = 0

/** Mixes one meeting on threads. Each keeps its own seats and their masks, and they exchange sums at every tick. */
export class ThreadedMixEngine implements MixEngine {
  readonly #pool: ThreadPool<Command, Reply>
  readonly #settings: Settings
  readonly #suite: Suite
  readonly #events: EngineEvents
  readonly #jobs: Job[] = []
  readonly #jobOfSeat = new Map<number, Job>()
  readonly #queue = new RenderQueue()
  /** For each closed tick that is not fully rendered, the jobs that are still working on it. */
  readonly #unfinished: Set<Job>[] = []
  #skipping = false
  #roomSlots = 1
  #closed = false

  constructor(pool: ThreadPool<Command, Reply>, settings: Settings, events: EngineEvents) {
    this.#pool = pool
    this.#settings = settings
    this.#suite = suiteOf(settings)
    this.#events = events
  }

  loadMask(kind: MaskKind, bytes: Uint8Array, seat: number): NumberedMask {
    const [job, mask] = [this.#jobFor(seat), ++lastNumber]
    this.#send(job, { type: 'mask', mask, bytes: new Uint8Array(bytes) })
    return {
      number: mask,
      bytes: this.#suite.maskMemory(kind),
      free: () => this.#send(job, { type: 'free', mask }),
    }
  }

  loadKeys(wire: Uint8Array): NumberedMask {
    const [bytes, mask, holders] = [new Uint8Array(wire), ++lastNumber, new Set<Job>()]
    const provide = (job: Job): void => {
      if (!holders.has(job)) this.#send(job, { type: 'keys', mask, bytes })
      holders.add(job)
    }
    this.#jobs.forEach(provide)
    const free = (): void => holders.forEach((job) => this.#send(job, { type: 'free', mask }))
    return { number: mask, bytes: this.#suite.keys!.memory, provide, free }
  }

  add(seat: number, body: Uint8Array, masks: SeatMasks): void {
    if (this.#skipping) return
    const job = this.#jobFor(seat)
    this.#roomSlots = masks.in?.length ?? 1
    this.#send(job, { type: 'add', seat, body: new Uint8Array(body), masks: numbersFor(job, masks) })
  }

  free(mask: Mask): void {
    this.#queue.free(mask)
  }

  finish(tick: ClosedTick): void {
    if (this.#skipping) this.#events.skipped()
    else this.#endTick(tick)
    this.#skipping = this.#unfinished.length > Math.ceil(LIMITS.staleMs / this.#settings.batchMs)
  }

  remove(seat: number): void {
    const job = this.#jobOfSeat.get(seat)
    if (job) job.seats--
    this.#jobOfSeat.delete(seat)
  }

  close(): void {
    this.#closed = true
    for (const { thread, number } of this.#jobs.splice(0)) {
      thread.send(number, { type: 'close' })
      thread.jobs.delete(number)
    }
  }

  #endTick({ listeners, roomSlots, exchange }: ClosedTick): void {
    const byJob = Map.groupBy(listeners, ({ seat }) => this.#jobFor(seat))
    const jobs = [...this.#jobs]
    const render = (othersOf: (i: number) => Uint8Array | undefined): void =>
      jobs.forEach((job, i) =>
        this.#render(job, byJob.get(job) ?? [], byJob.has(job) ? othersOf(i) : undefined),
      )
    if (jobs.length > 0) this.#unfinished.push(new Set(jobs))
    if (!exchange && jobs.length <= 1 && this.#queue.empty) return render(() => undefined)

    const bytes = sumsBytes(this.#settings, roomSlots)
    const proceed = this.#queue.enqueue()
    this.#gatherSums(jobs, roomSlots, (sums) => {
      const own = sums.length === 1 ? sums[0]! : aggregateSums(sums, bytes)
      const finish = (foreign?: Uint8Array): void => {
        const all = foreign ? [own, foreign] : [own]
        proceed(() => render((i) => (sums.length === 1 ? foreign : aggregateSums(all, bytes, sums[i]))))
      }
      if (exchange) exchange(own, finish)
      else finish()
    })
  }

  #gatherSums(jobs: readonly Job[], roomSlots: number, done: (sums: Uint8Array[]) => void): void {
    const sums: Uint8Array[] = []
    let missing = jobs.length
    if (missing === 0) done(sums)
    jobs.forEach((job, i) => {
      job.summing.push((own) => {
        sums[i] = own
        if (--missing === 0) done(sums)
      })
      this.#send(job, { type: 'sum', roomSlots })
      job.thread.flush()
    })
  }

  #render(job: Job, own: readonly MixListener[], sums: Uint8Array | undefined): void {
    const listeners = own.map(({ seat, masks }) => ({ seat, masks: numbersFor(job, masks) }))
    job.waiting.push(...own)
    this.#send(job, { type: 'render', sums, listeners })
    job.thread.flush()
  }

  #receive(job: Job, reply: Reply): void {
    if (reply.type === 'measured') return
    if (reply.type === 'sums') return job.summing.shift()!(reply.sums)
    const size = reply.bodies.length / reply.count
    job.waiting
      .splice(0, reply.count)
      .forEach((listener, i) => listener.deliver(reply.bodies.subarray(i * size, (i + 1) * size)))
    if (!reply.last) return
    this.#unfinished.find((jobs) => jobs.has(job))!.delete(job)
    if (this.#unfinished[0]!.size === 0) this.#unfinished.shift()
  }

  #send(job: Job, command: Command): void {
    if (!this.#closed) job.thread.send(job.number, command)
  }

  #jobFor(seat: number): Job {
    const known = this.#jobOfSeat.get(seat)
    if (known) return known
    const [preferred] = this.#jobs.toSorted((a, b) => a.thread.load - b.thread.load)
    const thread =
      preferred && !this.#suite.divisible ? preferred.thread : this.#pool.choose(preferred?.thread)
    const job = this.#jobs.find((one) => one.thread === thread) ?? this.#open(thread)
    job.seats++
    this.#jobOfSeat.set(seat, job)
    return job
  }

  #open(thread: WorkerThread<Command, Reply>): Job {
    const settings = this.#settings
    const job: Job = { number: ++lastNumber, thread, seats: 0, waiting: [], summing: [] }
    this.#jobs.push(job)
    thread.jobs.set(job.number, {
      load: () => demandOf({ settings, roomSlots: this.#roomSlots, people: job.seats }).mixing,
      receive: (reply) => this.#receive(job, reply),
      failed: () => this.#events.failed(),
    })
    thread.send(job.number, { type: 'open', settings })
    return job
  }
}

function numbersFor(job: Job, masks: SeatMasks): MaskNumbers {
  const keys = masks.keys as NumberedMask | undefined
  keys?.provide!(job)
  return mapMasks(masks, (mask: Mask) => (mask as NumberedMask).number)
}

export function mixingPool(
  maxThreads: number,
  onFailure: (error: Error) => void,
): ThreadPool<Command, Reply> {
  return new ThreadPool(new URL('worker.ts', import.meta.url), maxThreads, onFailure)
}

/** Measures this machine's speed, on a thread of a pool that has started. */
export function slownessOf(pool: ThreadPool<Command, Reply>): Promise<number> {
  const thread = pool.choose()
  const job = ++lastNumber
  return new Promise<number>((resolve, reject) => {
    thread.jobs.set(job, {
      load: () => 0,
      receive: (reply) => reply.type === 'measured' && resolve(reply.slowness),
      failed: () => reject(new Error('A mixing thread failed while it was being timed.')),
    })
    thread.send(job, { type: 'measure' })
  }).finally(() => thread.jobs.delete(job))
}
