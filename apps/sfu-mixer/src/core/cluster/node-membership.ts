import type { NodeHeartbeat } from './messages.ts'

export const HEARTBEAT_MS = 400
/** A node that has not been heard from for this long is gone. One that does not hear itself is cut off. */
const GONE_MS = 2000
/** Ticks follow the calendar, so a clock that is off by more than this costs sums. */
const SKEW_MS = 20
const SKEW_SAMPLES = 16
const MOST_ORIGINS = 256

interface Member {
  heartbeat: NodeHeartbeat
  heardAt: number
  /** How long its last heartbeats seemed to take. */
  delays: number[]
}

/** The nodes that are alive, as the bucket of heartbeats tells. */
export class NodeMembership {
  /** Of every node that has been seen. A tab may outlive the node that served it. */
  readonly origins = new Set<string>()
  readonly #node: number
  readonly #members = new Map<number, Member>()
  #sweptAt: number | undefined

  constructor(node: number) {
    this.#node = node
  }

  get cutOff(): boolean {
    return !this.#members.has(this.#node)
  }

  get others(): NodeHeartbeat[] {
    return [...this.#members.values()]
      .map(({ heartbeat }) => heartbeat)
      .filter(({ node }) => node !== this.#node)
  }

  get(node: number): NodeHeartbeat | undefined {
    return this.#members.get(node)?.heartbeat
  }

  /** Whether that node is alive and has the meeting. */
  holds(node: number, meeting: string): boolean {
    return meeting in (this.get(node)?.meetings ?? {})
  }

  in(meeting: string): NodeHeartbeat[] {
    return this.others.filter(({ meetings }) => meeting in meetings)
  }

  /** Gives how far that node's clock is behind ours, once in a while, if it is too far off either way. */
  hear(heartbeat: NodeHeartbeat, now: number, date: number): number | undefined {
    const delays = this.#members.get(heartbeat.node)?.delays ?? []
    this.#members.set(heartbeat.node, { heartbeat, heardAt: now, delays })
    if (this.origins.size < MOST_ORIGINS) this.origins.add(new URL(heartbeat.url).origin)
    if (delays.push(date - heartbeat.date) < SKEW_SAMPLES) return undefined
    const least = Math.min(...delays.splice(0))
    return Math.abs(least) > SKEW_MS ? least : undefined
  }

  sweep(now: number): void {
    // After a stall of this node itself, the others' heartbeats are still waiting to be read.
    const stalledMs = Math.max(0, now - (this.#sweptAt ?? now) - HEARTBEAT_MS)
    this.#sweptAt = now
    for (const [node, member] of this.#members) {
      member.heardAt = Math.min(now, member.heardAt + stalledMs)
      if (now - member.heardAt > GONE_MS) this.#members.delete(node)
    }
  }
}
