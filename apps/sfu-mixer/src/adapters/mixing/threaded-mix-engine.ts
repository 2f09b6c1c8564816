import { aggregateSums, demandOf, type Suite, suiteOf, sumsBytes } from '@sotto/he-wasm'
import type { Mask, SeatMasks } from '@sotto/he-wasm/mixer'
import { LIMITS, type Settings } from '@sotto/protocol'
import { RenderQueue, type MixEngine, type MixListener, type ClosedTick } from '../../core/index.ts'
import { type Command, mapMasks, type MaskNumbers, type Reply } from './commands.ts'
import { ThreadPool } from '../threads/thread-pool.ts'
import type { WorkerThread } from '../threads/worker-thread.ts'

/** The share of a meeting's seats that one thread has. */
interface Part {
  readonly number: number
  readonly thread: WorkerThread<Command, Reply>
  seats: number
  /** Those whose bodies have been asked for, in order. */
  readonly waiting: MixListener[]
  /** What is to be done with the sums that have been asked for, in order. */
  readonly summing: ((sums: Uint8Array) => void)[]
}

interface NumberedMask extends Mask {
  readonly number: number
}

export interface EngineEvents {
  skipped(): void
  failed(): void
}

let lastNumber = 0

/**
 * A meeting on the mixing threads. A seat stays on one thread, with its masks. At a tick each thread gives its sums
 * and takes the others', and then renders its own seats.
 */
export class ThreadedMixEngine implements MixEngine {
  readonly #pool: ThreadPool<Command, Reply>
  readonly #settings: Settings
  readonly #suite: Suite
  readonly #events: EngineEvents
  readonly #parts: Part[] = []
  readonly #partOfSeat = new Map<number, Part>()
  readonly #backlog = new RenderQueue()
  /** For each tick that has ended and is not yet rendered, how many parts are still at it. */
  readonly #unfinished: Set<Part>[] = []
  #skipping = false
  #roomSlots = 1
  #closed = false

  constructor(pool: ThreadPool<Command, Reply>, settings: Settings, events: EngineEvents) {
    this.#pool = pool
    this.#settings = settings
    this.#suite = suiteOf(settings)
    this.#events = events
  }

  loadMask(bytes: Uint8Array, seat: number): Mask {
    return this.#load('mask', this.#partFor(seat), bytes, this.#suite.maskMemory)
  }

  /** A suite that has keys is not divisible, so its one part holds them. */
  loadRelinKeys(bytes: Uint8Array): Mask {
    return this.#load('keys', this.#parts[0] ?? this.#open(this.#pool.choose()), bytes, bytes.length)
  }

  add(seat: number, body: Uint8Array, masks: SeatMasks): void {
    if (this.#skipping) return
    const part = this.#partFor(seat)
    this.#roomSlots = masks.in?.length ?? 1
    // A view would cross with the whole of its buffer.
    this.#send(part, {
      type: 'add',
      part: part.number,
      seat,
      body: new Uint8Array(body),
      masks: numbersOf(masks),
    })
  }

  free(mask: Mask): void {
    this.#backlog.free(mask)
  }

  finish(tick: ClosedTick): void {
    if (this.#skipping) this.#events.skipped()
    else this.#endTick(tick)
    this.#skipping = this.#unfinished.length > Math.ceil(LIMITS.staleMs / this.#settings.batchMs)
  }

  remove(seat: number): void {
    const part = this.#partOfSeat.get(seat)
    if (part) part.seats--
    this.#partOfSeat.delete(seat)
  }

  close(): void {
    this.#closed = true
    for (const { thread, number } of this.#parts.splice(0)) {
      thread.send({ type: 'close', part: number })
      thread.jobs.delete(number)
    }
  }

  #load(type: 'mask' | 'keys', part: Part, bytes: Uint8Array, memory: number): NumberedMask {
    const mask = ++lastNumber
    this.#send(part, { type, part: part.number, mask, bytes: new Uint8Array(bytes) })
    return {
      number: mask,
      bytes: memory,
      free: () => this.#send(part, { type: 'free', part: part.number, mask }),
    }
  }

  #endTick({ listeners, roomSlots, exchange: trade }: ClosedTick): void {
    const byPart = Map.groupBy(listeners, ({ seat }) => this.#partFor(seat))
    const parts = [...this.#parts]
    const render = (othersOf: (i: number) => Uint8Array | undefined): void =>
      parts.forEach((part, i) => this.#render(part, byPart.get(part) ?? [], othersOf(i)))
    if (parts.length > 0) this.#unfinished.push(new Set(parts))
    if (!trade && parts.length <= 1 && this.#backlog.empty) return render(() => undefined)

    const bytes = sumsBytes(this.#settings, roomSlots)
    const proceed = this.#backlog.enter()
    this.#gatherSums(parts, roomSlots, (sums) => {
      const own = sums.length === 1 ? sums[0]! : aggregateSums(sums, bytes)
      const finish = (foreign?: Uint8Array): void => {
        const all = foreign ? [own, foreign] : [own]
        proceed(() => render((i) => (sums.length === 1 ? foreign : aggregateSums(all, bytes, sums[i]))))
      }
      if (trade) trade(own, finish)
      else finish()
    })
  }

  #gatherSums(parts: readonly Part[], roomSlots: number, done: (sums: Uint8Array[]) => void): void {
    const sums: Uint8Array[] = []
    let missing = parts.length
    if (missing === 0) done(sums)
    parts.forEach((part, i) => {
      part.summing.push((own) => {
        sums[i] = own
        if (--missing === 0) done(sums)
      })
      this.#send(part, { type: 'sum', part: part.number, roomSlots })
      part.thread.flush()
    })
  }

  #render(part: Part, own: readonly MixListener[], sums: Uint8Array | undefined): void {
    const listeners = own.map(({ seat, masks }) => ({ seat, masks: numbersOf(masks) }))
    part.waiting.push(...own)
    this.#send(part, { type: 'render', part: part.number, sums, listeners })
    part.thread.flush()
  }

  #receive(part: Part, reply: Reply): void {
    if (reply.type === 'sums') return part.summing.shift()!(reply.sums)
    const { downBytes } = this.#suite
    part.waiting
      .splice(0, reply.bodies.length / downBytes)
      .forEach((listener, i) => listener.deliver(reply.bodies.subarray(i * downBytes, (i + 1) * downBytes)))
    if (!reply.last) return
    this.#unfinished.find((parts) => parts.has(part))!.delete(part)
    if (this.#unfinished[0]!.size === 0) this.#unfinished.shift()
  }

  #send(part: Part, command: Command): void {
    if (!this.#closed) part.thread.send(command)
  }

  #partFor(seat: number): Part {
    const known = this.#partOfSeat.get(seat)
    if (known) return known
    const [familiar] = this.#parts.toSorted((a, b) => a.thread.load - b.thread.load)
    const thread = familiar && !this.#suite.divisible ? familiar.thread : this.#pool.choose(familiar?.thread)
    const part = this.#parts.find((one) => one.thread === thread) ?? this.#open(thread)
    part.seats++
    this.#partOfSeat.set(seat, part)
    return part
  }

  #open(thread: WorkerThread<Command, Reply>): Part {
    const settings = this.#settings
    const part: Part = { number: ++lastNumber, thread, seats: 0, waiting: [], summing: [] }
    this.#parts.push(part)
    thread.jobs.set(part.number, {
      load: () => demandOf({ settings, roomSlots: this.#roomSlots, people: part.seats }).mixing,
      receive: (reply) => this.#receive(part, reply),
      lost: () => this.#events.failed(),
    })
    thread.send({ type: 'open', part: part.number, settings })
    return part
  }
}

const numbersOf = (masks: SeatMasks): MaskNumbers =>
  mapMasks(masks, (mask: Mask) => (mask as NumberedMask).number)

export function mixingPool(most: number, onFailure: (error: Error) => void): ThreadPool<Command, Reply> {
  return new ThreadPool(new URL('worker.ts', import.meta.url), most, onFailure)
}
