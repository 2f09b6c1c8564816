import { equalBytes } from '@noble/curves/utils.js'
import { suiteOf } from '@sotto/he-wasm'
import { type LeaderMessage, type ServerMessage, UploadKind } from '@sotto/protocol'
import type { Claim } from '../meeting/leader-slot.ts'
import type { ExchangeSums } from '../mixing/mix-engine.ts'
import { tell } from '../meeting/seat-table.ts'
import type { MessageDrop, ServerStats } from '../common/server-stats.ts'
import { PartialSumExchange } from './partial-sum-exchange.ts'
import { Coordinator } from './coordinator.ts'
import type { NodeMembership } from './node-membership.ts'
import { type NodeMessage, type Lease, nodeOf } from './messages.ts'
import type { Site } from './site.ts'
import { Follower } from './follower.ts'
import { treePositionOf } from './tree-position.ts'

/** A new leader gets no cue for this long, or until every node has named its seats, so that its first epoch awaits them. */
const GATHER_MS = 500
/** Smaller differences between the steady clock and the calendar come from rounding. A larger one is a clock that was set. */
const DRIFT_MS = { least: 2, most: 1000 }

export interface MeetingShardOptions {
  node: number
  meeting: string
  members: NodeMembership
  stats: ServerStats
  date(): number
  send(to: readonly number[], body: NodeMessage): void
  newLink(): number
  /** The lease, or this node's people, have changed. */
  changed(): void
}

/**
 * One meeting on one node of a cluster. Every node mixes its own people, with or without the others. The leader's node
 * holds the lease and is the `Head`, and each other node has a `Tether` to it.
 */
export class MeetingShard {
  /** When tick 0 began, by the calendar. */
  readonly origin: number
  readonly #options: MeetingShardOptions
  readonly #site: Site
  readonly #exchange: PartialSumExchange
  readonly #tradesSums: boolean
  #role: { head: Coordinator; since: number } | { tether: Follower; lease: Lease } | undefined

  constructor(options: MeetingShardOptions, site: Site, origin: number) {
    const { node, stats } = options
    const { settings } = site.chair.charter
    const { batchMs } = settings
    this.#options = options
    this.#site = site
    this.origin = origin
    this.#tradesSums = suiteOf(settings).divisible && !settings.switchboard
    this.#exchange = new PartialSumExchange({
      node,
      batchMs,
      stats,
      send: (to, sums) => options.send(to, sums),
    })
  }

  get deadline(): number {
    return this.#exchange.deadline
  }

  /** On this node: everyone who has been let in, and those of them who may speak. */
  get headcount(): [number, number] {
    const { seats, sound } = this.#site
    const people = seats.admitted.length
    return [people, people - sound.mixer.audience.size]
  }

  get elsewhere(): { people: number; speakers: number } {
    const { members, meeting } = this.#options
    const counts = members.in(meeting).map(({ meetings }) => meetings[meeting]!)
    const total = (i: 0 | 1): number => counts.reduce((sum, count) => sum + count[i], 0)
    return { people: total(0), speakers: total(1) }
  }

  /** What this node would have the lease say, if the chair is here. */
  get claim(): Lease | undefined {
    const role = this.#role
    if (!role || !('head' in role)) return undefined
    const epochs = this.#site.sound.epochs.plan as Lease['epochs']
    return {
      node: this.#options.node,
      since: role.since,
      origin: this.origin,
      chair: this.#site.chair.state,
      epochs,
    }
  }

  get gathering(): boolean {
    const { members, meeting } = this.#options
    const role = this.#role
    if (!role || !('head' in role) || this.#options.date() - role.since > GATHER_MS) return false
    return members.in(meeting).some(({ node }) => !role.head.isLinkedTo(node))
  }

  /** A node that is cut off cannot tell whether the leader is away, so a co-host must not take over there. */
  allows({ key }: Claim): boolean {
    const { chair } = this.#site
    return !this.#options.members.cutOff || !this.#tether || chair.isHost(key) || chair.isHeldBy(key)
  }

  /** Call just before a leader takes the chair here. */
  takeChair(): void {
    const { node, members, meeting } = this.#options
    const site = this.#site
    const head =
      this.#head ??
      new Coordinator({
        node,
        site,
        send: (to, body) => this.#options.send([to], body),
        shared: () => members.in(meeting).length > 0,
      })
    // The last head will never give them a tick.
    if (this.#tether)
      for (const { number } of site.sound.epochs.plan)
        site.sound.epochs.find(number)!.withdraw(UploadKind.options)
    head.dropAll()
    const last = this.#role && ('head' in this.#role ? this.#role.since : this.#role.lease.since)
    this.#role = { head, since: Math.max(this.#options.date(), (last ?? 0) + 1) }
  }

  obey(message: LeaderMessage): MessageDrop | void {
    return this.#head!.obey(message)
  }

  tellLeader(message: ServerMessage): void {
    this.#tether?.report({ type: 'seat', message })
  }

  tellOtherNodes(body: NodeMessage): void {
    const { members, meeting } = this.#options
    const nodes = members.in(meeting).map(({ node }) => node)
    if (nodes.length > 0) this.#options.send(nodes, body)
  }

  /** Something here has changed that the other nodes should know of. */
  changed(): void {
    this.#options.changed()
  }

  amended(): void {
    this.#tether?.report({ type: 'charter', charter: this.#site.chair.charter })
    this.#options.changed()
  }

  tradeFor(tick: number, closedAt: number): ExchangeSums | undefined {
    const { node, members, meeting } = this.#options
    const epoch = this.#site.sound.epochs.current?.stateAt(-1)
    // A node where people only wait has nothing to give, and nobody to give it to.
    const others = members.in(meeting).filter(({ meetings }) => meetings[meeting]![0] > 0)
    const nodes = [node, ...others.map((other) => other.node)]
    return epoch && this.#tradesSums && nodes.length > 1 && this.headcount[0] > 0
      ? this.#exchange.tradeFor(tick, closedAt, epoch, treePositionOf(node, nodes))
      : undefined
  }

  receive(from: number, body: NodeMessage, now: number): void {
    if (body.type === 'sums') return this.#exchange.receive(from, body, this.#site.sound.mixer.tick, now)
    if (body.type === 'parcel' && body.seats.some((seat) => nodeOf(seat) !== from))
      return this.#options.stats.dropMessage('forbidden')
    if (body.type === 'parcel' || body.type === 'dials') return this.#site.lines.hear(from, body)
    if (body.type === 'ballot') return this.#site.polls.hear(body)
    if (body.type === 'order' || body.type === 'detach') {
      if (this.#tether?.node === from) this.#tether.receive(body, now)
    } else if (this.#head) {
      this.#head.receive(from, body)
    } else if (body.type === 'report') {
      this.#options.send([from], { type: 'detach', link: body.link })
    }
  }

  advance(now: number): void {
    this.#exchange.advance(now)
  }

  /** Call a few times a second. */
  pulse(now: number): void {
    const { members, meeting } = this.#options
    const { mixer } = this.#site.sound
    const drift = this.origin - this.#options.date() + now - mixer.origin
    if (Math.abs(drift) > DRIFT_MS.most) return this.#site.close('shutdown')
    if (Math.abs(drift) > DRIFT_MS.least) mixer.origin += drift
    this.#head?.pulse((node) => members.holds(node, meeting))
    if (this.#role && 'lease' in this.#role) this.follow(this.#role.lease, now)
  }

  /** Whether a lease in the store counts for more than what this node has. */
  yieldsTo(lease: Lease): boolean {
    const { node, members, meeting } = this.#options
    const own = this.claim
    // An end that this node has already seen undone is old news.
    if (!own) return lease.chair.presence !== 'ended' || lease.since >= (this.#tether?.since ?? 0)
    if (lease.node === node) return false
    if (lease.chair.presence === 'ended') return lease.since > own.since
    if (!members.holds(lease.node, meeting)) return false
    const [theirsAway, ownAway] = [lease, own].map(({ chair }) => chair.presence === 'host-away')
    if (theirsAway !== ownAway) return ownAway!
    return (lease.chair.term - own.chair.term || lease.since - own.since || lease.node - node) > 0
  }

  follows(lease: Lease): boolean {
    return this.#role !== undefined && 'lease' in this.#role && this.#role.lease === lease
  }

  follow(lease: Lease, now: number): void {
    const site = this.#site
    const { chair } = site
    if (lease.chair.presence === 'ended') return site.close('ended', lease.notice)
    // It was opened twice, while two nodes could not see each other.
    if (lease.origin !== this.origin) return site.close()

    const deposed = chair.seat
    const replaced = deposed && equalBytes(chair.state.holder.key, lease.chair.holder.key)
    chair.seat = undefined
    this.#head?.dropAll()
    const reachable =
      lease.node !== this.#options.node && this.#options.members.holds(lease.node, this.#options.meeting)
    const tether =
      this.#tether?.node === lease.node && this.#tether.since === lease.since
        ? this.#tether
        : this.#tetherTo(lease)
    this.#role = { tether, lease }
    chair.follow({ ...lease.chair, presence: reachable ? lease.chair.presence : 'host-away' })
    site.amend(lease.chair.charter)
    if (!replaced) tell(deposed, { type: 'not-leading' })
    site.announcePresence()
    if (reachable) tether.pulse(now)
    if (replaced) deposed.caller.close('replaced')
  }

  #tetherTo(lease: Lease): Follower {
    const options = this.#options
    return new Follower(
      lease,
      this.#site,
      (body) => options.send([lease.node], body),
      () => options.newLink(),
    )
  }

  get #head(): Coordinator | undefined {
    return this.#role && 'head' in this.#role ? this.#role.head : undefined
  }

  get #tether(): Follower | undefined {
    return this.#role && 'tether' in this.#role ? this.#role.tether : undefined
  }
}
