import { type Suite, suiteOf } from '@sotto/he-wasm'
import { demandOf } from '@sotto/he-wasm/cost'
import type { Mask, SeatMasks } from '@sotto/he-wasm/mixer'
import { LIMITS, type Settings } from '@sotto/protocol'
import type { Engine, Listener } from '../../core/index.ts'
import { type Command, mapMasks, type MaskNumbers, type Reply } from './commands.ts'
import type { Pool } from './pool.ts'
import type { Thread } from './thread.ts'

/** The share of a meeting's seats that one thread has. */
interface Part {
  readonly number: number
  readonly thread: Thread
  seats: number
  /** Those whose bodies have been asked for, in order. */
  readonly waiting: Listener[]
  sums?: Uint8Array
}

interface NumberedMask extends Mask {
  readonly number: number
}

/** A tick that has ended, whose parts have yet to exchange their sums. */
interface Closing {
  listeners: Map<Part, Listener[]>
  /** What came after it. */
  held: (() => void)[]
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
export class ThreadedEngine implements Engine {
  readonly #pool: Pool
  readonly #settings: Settings
  readonly #suite: Suite
  readonly #events: EngineEvents
  readonly #parts: Part[] = []
  readonly #partOfSeat = new Map<number, Part>()
  #closing: Closing | undefined
  /** For each tick that has ended and is not yet rendered, how many parts are still at it. */
  readonly #unfinished: Set<Part>[] = []
  #skipping = false
  #roomSlots = 1
  #closed = false

  constructor(pool: Pool, settings: Settings, events: EngineEvents) {
    this.#pool = pool
    this.#settings = settings
    this.#suite = suiteOf(settings)
    this.#events = events
  }

  loadMask(bytes: Uint8Array, seat: number): Mask {
    return this.#load('mask', this.#partFor(seat), bytes, this.#suite.maskMemory)
  }

  /** A suite that has keys is not divisible, so its one part holds them. */
  loadKeys(bytes: Uint8Array): Mask {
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

  finish(listeners: readonly Listener[]): void {
    if (this.#skipping) this.#events.skipped()
    else this.#endTick(Map.groupBy(listeners, ({ seat }) => this.#partFor(seat)))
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
      thread.tenants.delete(number)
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

  #endTick(some: Map<Part, Listener[]>): void {
    const listeners = new Map(this.#parts.map((part) => [part, some.get(part) ?? []]))
    if (listeners.size === 0) return
    this.#unfinished.push(new Set(listeners.keys()))
    const end = (): void => {
      if (listeners.size === 1 || some.size === 0) return this.#render(listeners)
      this.#closing = { listeners, held: [] }
      for (const { thread, number } of listeners.keys()) {
        thread.send({ type: 'sum', part: number })
        thread.flush()
      }
    }
    this.#inTurn(end)
  }

  #render(listeners: Map<Part, Listener[]>): void {
    for (const [part, own] of listeners) {
      part.waiting.push(...own)
      part.thread.send({
        type: 'render',
        part: part.number,
        sums: this.#parts.flatMap((other) => (other !== part && other.sums ? [other.sums] : [])),
        listeners: own.map(({ seat, masks }) => ({ seat, masks: numbersOf(masks) })),
      })
      part.thread.flush()
    }
    for (const part of this.#parts) part.sums = undefined
  }

  #receive(part: Part, reply: Reply): void {
    if (reply.type === 'sums') return this.#takeSums(part, reply.sums)
    const { downBytes } = this.#suite
    part.waiting
      .splice(0, reply.bodies.length / downBytes)
      .forEach((listener, i) => listener.hear(reply.bodies.subarray(i * downBytes, (i + 1) * downBytes)))
    if (!reply.last) return
    this.#unfinished.find((parts) => parts.has(part))!.delete(part)
    if (this.#unfinished[0]!.size === 0) this.#unfinished.shift()
  }

  #takeSums(part: Part, sums: Uint8Array): void {
    const { listeners, held } = this.#closing!
    part.sums = sums
    if ([...listeners.keys()].some((one) => !one.sums)) return
    this.#closing = undefined
    this.#render(listeners)
    for (const step of held) this.#inTurn(step)
  }

  #send(part: Part, command: Command): void {
    if (!this.#closed) this.#inTurn(() => part.thread.send(command))
  }

  /** The next tick's frames must not reach an evaluator that has yet to render this one. */
  #inTurn(step: () => void): void {
    if (this.#closing) this.#closing.held.push(step)
    else step()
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

  #open(thread: Thread): Part {
    const settings = this.#settings
    const part: Part = { number: ++lastNumber, thread, seats: 0, waiting: [] }
    this.#parts.push(part)
    thread.tenants.set(part.number, {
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
