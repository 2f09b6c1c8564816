import { aggregateSums } from '@sotto/he-wasm'
import { LIMITS } from '@sotto/protocol'
import type { ServerStats, SumsDrop } from '../common/server-stats.ts'
import type { ExchangeSums } from '../mixing/mix-engine.ts'
import type { EpochState } from '../mixing/mix-epoch.ts'
import type { PartialSums } from './messages.ts'
import type { PartitionContext } from './partition-context.ts'
import { FAN_OUT, type TreePosition } from './tree-position.ts'

/** How long a tick waits for each hop in the tree. */
const HOP_MS = 40
/** A neighbour that misses this many ticks in a row is not waited for until it is on time again. */
const MAX_MISSED_TICKS = 2

type ReceivedSums = PartialSums & { from: number }

interface TickExchange {
  readonly tick: number
  readonly closedAt: number
  readonly epoch: EpochState
  readonly position: TreePosition
  readonly own: Uint8Array
  readonly parts: ReceivedSums[]
  readonly done: Parameters<ExchangeSums>[1]
  sentUp: boolean
}

/**
 * Exchanges each tick's sums along a tree of nodes. A node sends upwards the sum of its subtree, and sends
 * each child the sum of all other nodes. No node gets its own frames back, so it never has to subtract them,
 * even if its sum was late.
 */
export class PartialSumExchange {
  readonly #context: PartitionContext
  readonly #batchMs: number
  readonly #stats: ServerStats
  readonly #exchanges = new Map<number, TickExchange>()
  /** By tick, the sums that came before this node's own was ready. */
  readonly #early = new Map<number, ReceivedSums[]>()
  /** For each neighbour, the last tick in which it was on time. */
  readonly #lastOnTime = new Map<number, number>()
  #last: TickExchange | undefined

  constructor(context: PartitionContext, batchMs: number, stats: ServerStats) {
    this.#context = context
    this.#batchMs = batchMs
    this.#stats = stats
  }

  get deadline(): number {
    return Math.min(...[...this.#exchanges.values()].map((exchange) => deadlineOf(exchange, exchange.sentUp)))
  }

  exchangeFor(tick: number, closedAt: number, epoch: EpochState, position: TreePosition): ExchangeSums {
    return (own, done) => {
      const exchange: TickExchange = { tick, closedAt, epoch, position, own, parts: [], done, sentUp: false }
      this.#exchanges.set(tick, (this.#last = exchange))
      for (const [early, parts] of this.#early) {
        if (early > tick) continue
        this.#early.delete(early)
        for (const part of parts) this.#add(early === tick ? exchange : undefined, part)
      }
      this.#progress(exchange, closedAt)
    }
  }

  /** `openTick` is the tick to which this node is adding frames. */
  receive(from: number, sums: PartialSums, openTick: number, now: number): void {
    if (Math.abs(sums.tick - openTick) * this.#batchMs > LIMITS.earlyMs) return this.#stats.dropSums('tick')
    const part = { ...sums, from }
    const last = this.#last
    if (!last || sums.tick > last.tick) return this.#keepEarly(part, openTick)
    const dueAt =
      deadlineOf(last, !last.position.below.includes(from)) + (sums.tick - last.tick) * this.#batchMs
    if (now <= dueAt) this.#lastOnTime.set(from, sums.tick)
    const exchange = this.#exchanges.get(sums.tick)
    this.#add(exchange, part)
    if (exchange) this.#progress(exchange, now)
  }

  advance(now: number): void {
    for (const exchange of this.#exchanges.values()) this.#progress(exchange, now)
  }

  #keepEarly(part: ReceivedSums, openTick: number): void {
    for (const tick of this.#early.keys())
      if ((openTick - tick) * this.#batchMs > LIMITS.earlyMs) this.#early.delete(tick)
    const parts = this.#early.get(part.tick) ?? []
    if (parts.length >= 2 * FAN_OUT) return this.#stats.dropSums('duplicate')
    this.#early.set(part.tick, [...parts, part])
    this.#lastOnTime.set(part.from, part.tick)
  }

  #add(exchange: TickExchange | undefined, part: ReceivedSums): void {
    const reason = exchange ? this.#dropReason(exchange, part) : 'late'
    if (reason) this.#stats.dropSums(reason)
    else exchange!.parts.push(part)
  }

  #dropReason({ epoch, own, parts }: TickExchange, part: ReceivedSums): SumsDrop | undefined {
    if (part.epoch.number !== epoch.number || part.epoch.sessionTag !== epoch.sessionTag) return 'epoch'
    if (part.epoch.generation !== epoch.generation) return 'epoch'
    if (part.epoch.versions.join() !== epoch.versions.join()) return 'version'
    if (part.bytes.length !== own.length) return 'size'
    // Two nodes can briefly disagree about the tree, and no node may be counted twice.
    const counted = new Set([this.#context.node, ...parts.flatMap(({ nodes }) => nodes)])
    return part.nodes.some((node) => counted.has(node)) || part.nodes.length === 0 ? 'duplicate' : undefined
  }

  #progress(exchange: TickExchange, now: number): void {
    const { above, below } = exchange.position
    if (!exchange.sentUp) {
      if (this.#awaits(exchange, below) && now < deadlineOf(exchange, false)) return
      exchange.sentUp = true
      this.#send(exchange, above, (from) => below.includes(from))
    }
    if (this.#awaits(exchange, above) && now < deadlineOf(exchange, true)) return
    this.#exchanges.delete(exchange.tick)
    for (const child of below) this.#send(exchange, [child], (from) => from !== child)
    const others = exchange.parts.map(({ bytes }) => bytes)
    exchange.done(others.length > 0 ? aggregateSums(others, exchange.own.length) : undefined)
  }

  #awaits({ tick, parts }: TickExchange, neighbours: readonly number[]): boolean {
    return neighbours.some((node) => {
      const lastOnTime = this.#lastOnTime.get(node) ?? -Infinity
      return (
        lastOnTime < tick && tick - lastOnTime <= MAX_MISSED_TICKS && !parts.some(({ from }) => from === node)
      )
    })
  }

  /** Sends this node's sums, plus those that came from the nodes that `include` selects. */
  #send(exchange: TickExchange, to: readonly number[], include: (from: number) => boolean): void {
    const { tick, epoch, own } = exchange
    const parts = exchange.parts.filter(({ from }) => include(from))
    const nodes = [this.#context.node, ...parts.flatMap((part) => part.nodes)]
    const bytes =
      parts.length > 0 ? aggregateSums([own, ...parts.map((part) => part.bytes)], own.length) : own
    this.#context.send(to, { type: 'sums', tick, epoch, nodes, bytes })
  }
}

/** The deadline for the sums from the nodes below, or for those from above. */
function deadlineOf({ closedAt, position: { depth, levels } }: TickExchange, fromAbove: boolean): number {
  return closedAt + HOP_MS * (fromAbove ? levels + depth : levels - 1 - depth)
}
