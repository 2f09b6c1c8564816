import { aggregateSums } from '@sotto/he-wasm'
import { LIMITS } from '@sotto/protocol'
import type { ExchangeSums } from '../mixing/mix-engine.ts'
import type { EpochState } from '../mixing/mix-epoch.ts'
import type { ServerStats, SumsDrop } from '../common/server-stats.ts'
import type { PartialSums } from './messages.ts'
import { FAN_OUT, type TreePosition } from './tree-position.ts'

/** How long a tick waits for each hop. */
export const HOP_MS = 40
/** A neighbour that has missed so many ticks running is not waited for, until it is in time again. */
const MISSES = 2

interface Term extends PartialSums {
  from: number
}

interface Round {
  readonly tick: number
  readonly closedAt: number
  readonly epoch: EpochState
  readonly place: TreePosition
  readonly own: Uint8Array
  readonly terms: Term[]
  readonly done: Parameters<ExchangeSums>[1]
  sentUp: boolean
}

export interface PartialSumExchangeOptions {
  node: number
  batchMs: number
  stats: ServerStats
  send(to: readonly number[], sums: PartialSums): void
}

/**
 * One node's share in a meeting's ticks. It sends up the sum of itself and all below it, and sends each child the sum
 * of everyone else. So no node gets its own frames back, and one whose sum was late has none to subtract.
 */
export class PartialSumExchange {
  readonly #options: PartialSumExchangeOptions
  readonly #rounds = new Map<number, Round>()
  /** Sums that came before this node's own was ready. */
  readonly #early = new Map<number, Term[]>()
  /** For each neighbour, the last tick in which it was in time. */
  readonly #punctual = new Map<number, number>()
  #last: Pick<Round, 'tick' | 'closedAt' | 'place'> | undefined

  constructor(options: PartialSumExchangeOptions) {
    this.#options = options
  }

  get deadline(): number {
    return Math.min(...[...this.#rounds.values()].map((round) => deadlineOf(round, round.sentUp)))
  }

  tradeFor(tick: number, closedAt: number, epoch: EpochState, place: TreePosition): ExchangeSums {
    return (own, done) => {
      const round: Round = { tick, closedAt, epoch, place, own, terms: [], done, sentUp: false }
      this.#rounds.set(tick, (this.#last = round))
      for (const [early, terms] of this.#early) {
        if (early > tick) continue
        this.#early.delete(early)
        for (const term of terms) this.#take(early === tick ? round : undefined, term)
      }
      this.#progress(round, closedAt)
    }
  }

  /** `openTick` is the one that this node's frames are being added to. */
  receive(from: number, sums: PartialSums, openTick: number, now: number): void {
    const { batchMs, stats } = this.#options
    if (Math.abs(sums.tick - openTick) * batchMs > LIMITS.earlyMs) return stats.dropSums('tick')
    const term = { ...sums, from }
    const last = this.#last
    if (!last || sums.tick > last.tick) return this.#keep(term, openTick)
    if (now <= deadlineOf(last, !last.place.below.includes(from)) + (sums.tick - last.tick) * batchMs)
      this.#inTime(term)
    const round = this.#rounds.get(sums.tick)
    this.#take(round, term)
    if (round) this.#progress(round, now)
  }

  advance(now: number): void {
    for (const round of this.#rounds.values()) this.#progress(round, now)
  }

  #keep(term: Term, openTick: number): void {
    const { batchMs, stats } = this.#options
    for (const tick of this.#early.keys())
      if ((openTick - tick) * batchMs > LIMITS.earlyMs) this.#early.delete(tick)
    const terms = this.#early.get(term.tick) ?? []
    if (terms.length >= 2 * FAN_OUT) return stats.dropSums('duplicate')
    this.#early.set(term.tick, [...terms, term])
    this.#inTime(term)
  }

  #inTime({ from, tick }: Term): void {
    this.#punctual.set(from, tick)
  }

  #take(round: Round | undefined, term: Term): void {
    const fault = round ? this.#faultOf(round, term) : 'late'
    if (fault) this.#options.stats.dropSums(fault)
    else round!.terms.push(term)
  }

  #faultOf({ epoch, own, terms }: Round, term: Term): SumsDrop | undefined {
    if (term.epoch.number !== epoch.number || term.epoch.owner !== epoch.owner) return 'epoch'
    if (term.epoch.versions.join() !== epoch.versions.join()) return 'version'
    if (term.bytes.length !== own.length) return 'size'
    // For a moment, two nodes can disagree about the tree.
    const counted = new Set([this.#options.node, ...terms.flatMap(({ nodes }) => nodes)])
    return term.nodes.some((node) => counted.has(node)) || term.nodes.length === 0 ? 'duplicate' : undefined
  }

  #progress(round: Round, now: number): void {
    const { above, below } = round.place
    if (!round.sentUp) {
      if (this.#awaits(round, below) && now < deadlineOf(round, false)) return
      round.sentUp = true
      this.#send(
        round,
        above,
        round.terms.filter(({ from }) => below.includes(from)),
      )
    }
    if (this.#awaits(round, above) && now < deadlineOf(round, true)) return
    this.#rounds.delete(round.tick)
    for (const child of below)
      this.#send(
        round,
        [child],
        round.terms.filter(({ from }) => from !== child),
      )
    const others = round.terms.map(({ bytes }) => bytes)
    round.done(others.length > 0 ? aggregateSums(others, round.own.length) : undefined)
  }

  #awaits({ tick, terms }: Round, neighbours: readonly number[]): boolean {
    return neighbours.some((node) => {
      const punctual = this.#punctual.get(node) ?? -Infinity
      return punctual < tick && tick - punctual <= MISSES && !terms.some(({ from }) => from === node)
    })
  }

  #send({ tick, epoch, own }: Round, to: readonly number[], terms: readonly Term[]): void {
    const nodes = [this.#options.node, ...terms.flatMap((term) => term.nodes)]
    const bytes =
      terms.length > 0 ? aggregateSums([own, ...terms.map((term) => term.bytes)], own.length) : own
    this.#options.send(to, { type: 'sums', tick, epoch: epoch as PartialSums['epoch'], nodes, bytes })
  }
}

/** For what comes from below, or from above. */
function deadlineOf(
  { closedAt, place: { depth, levels } }: Pick<Round, 'closedAt' | 'place'>,
  fromAbove: boolean,
): number {
  return closedAt + HOP_MS * (fromAbove ? levels + depth : levels - 1 - depth)
}
