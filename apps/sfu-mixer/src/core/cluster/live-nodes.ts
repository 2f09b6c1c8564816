import type { NodeBeacon } from './messages.ts'

export const NODE_BEACON_MS = 400
/** A node with no beacon for this long is gone. One that misses its own beacons is cut off. */
const GONE_MS = 2000
/** Ticks follow the wall clock, so a larger difference between two clocks makes partial sums late. */
const MAX_SKEW_MS = 20
const SKEW_SAMPLES = 16
const MAX_ORIGINS = 256

interface LiveNode {
  beacon: NodeBeacon
  seenAt: number
  /** The apparent delays of its recent beacons, which include the difference between the clocks. */
  delays: number[]
}

/** Tracks which nodes are alive, from their beacons. */
export class LiveNodes {
  /** The web origin of every node seen so far, since a tab may outlive the node that served it. */
  readonly origins = new Set<string>()
  readonly #node: number
  readonly #nodes = new Map<number, LiveNode>()
  #sweptAt: number | undefined

  constructor(node: number) {
    this.#node = node
  }

  get cutOff(): boolean {
    return !this.#nodes.has(this.#node)
  }

  get others(): NodeBeacon[] {
    return [...this.#nodes.values()].map(({ beacon }) => beacon).filter(({ node }) => node !== this.#node)
  }

  isOtherIn(meeting: string, node: number): boolean {
    return node !== this.#node && meeting in (this.#nodes.get(node)?.beacon.meetings ?? {})
  }

  othersIn(meeting: string): NodeBeacon[] {
    return this.others.filter(({ meetings }) => meeting in meetings)
  }

  /** Now and then, returns how far that node's clock is behind ours, if it is too far off either way. */
  receiveBeacon(beacon: NodeBeacon, now: number, date: number): number | undefined {
    const delays = this.#nodes.get(beacon.node)?.delays ?? []
    this.#nodes.set(beacon.node, { beacon, seenAt: now, delays })
    if (this.origins.size < MAX_ORIGINS) this.origins.add(new URL(beacon.url).origin)
    if (delays.push(date - beacon.date) < SKEW_SAMPLES) return undefined
    const skewMs = Math.min(...delays.splice(0))
    return Math.abs(skewMs) > MAX_SKEW_MS ? skewMs : undefined
  }

  sweep(now: number): void {
    // If this node has stalled, the others' beacons are still waiting to be read.
    const stalledMs = Math.max(0, now - (this.#sweptAt ?? now) - NODE_BEACON_MS)
    this.#sweptAt = now
    for (const [node, live] of this.#nodes) {
      live.seenAt = Math.min(now, live.seenAt + stalledMs)
      if (now - live.seenAt > GONE_MS) this.#nodes.delete(node)
    }
  }
}
