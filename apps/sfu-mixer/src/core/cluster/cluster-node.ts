import { type EndNotice, MAX_NODE_URLS } from '@sotto/protocol'
import type { ServerStats } from '../common/server-stats.ts'
import { MeetingShard } from './meeting-shard.ts'
import { LeaseCache, type UpdateLease } from './lease-cache.ts'
import { HEARTBEAT_MS, NodeMembership } from './node-membership.ts'
import {
  type NodeMessage,
  decode,
  encode,
  Envelope,
  NodeHeartbeat,
  Lease,
  SEATS_PER_NODE,
} from './messages.ts'
import type { Site } from './site.ts'

/** Changes that come together make one write. */
const SOON_MS = 10

/** The way to the other nodes. Anything may be lost, and no call may block, throw or call back at once. */
export interface ClusterBus {
  send(node: number, bytes: Uint8Array): void
  /** Puts this node's entry into the bucket of heartbeats. */
  publishHeartbeat(bytes: Uint8Array): void
  updateLease: UpdateLease
}

export interface ClusterOptions {
  /** No other live node has this number. */
  node: number
  /** Where clients reach this node itself. */
  url: string
  bus: ClusterBus
  warn?(problem: string, about: object): void
}

/** What a cluster needs of the hub that it is part of. */
export interface Host {
  stats: ServerStats
  date(): number
  status(): Pick<NodeHeartbeat, 'room' | 'draining'>
  /** A meeting has opened, changed or ended somewhere. */
  leased(meeting: string, lease: Lease, now: number): void
  /** The nodes that clients could go to have changed, or whether this one is cut off. */
  regrouped(): void
}

/** This node among the others. Adapters give it what NATS brings. */
export class ClusterNode {
  readonly membership: NodeMembership
  readonly #options: ClusterOptions
  readonly #host: Host
  readonly #leases: LeaseCache
  readonly #branches = new Map<string, MeetingShard>()
  readonly #warned = new Set<string>()
  #nextPulse = 0
  #now = 0
  #grouping = ''
  #turn = 0
  #seats = 0
  #links = 0

  constructor(options: ClusterOptions, host: Host) {
    this.#options = options
    this.#host = host
    this.membership = new NodeMembership(options.node)
    this.#leases = new LeaseCache((...update) => options.bus.updateLease(...update))
  }

  get deadline(): number {
    return this.#nextPulse
  }

  /** Whether another node could take someone. */
  get roomElsewhere(): boolean {
    return this.membership.others.some(({ room, draining }) => room > 0 && !draining)
  }

  /** Where a client can go if this node fails or is full. Those with room come first, and take turns. */
  alternatives(): string[] {
    const open = this.membership.others.filter(({ draining }) => !draining)
    const first = this.#turn++ % Math.max(1, open.length)
    const inTurn = [...open.slice(first), ...open.slice(0, first)]
    return inTurn
      .sort((a, b) => Math.sign(b.room) - Math.sign(a.room))
      .map(({ url }) => url)
      .slice(0, MAX_NODE_URLS)
  }

  /** The lease of a meeting that is running on another node. */
  running(meeting: string): Lease | undefined {
    const lease = this.#leases.get(meeting)
    if (!lease || lease.chair.presence === 'ended') return undefined
    const led =
      lease.node !== this.#options.node &&
      this.membership.holds(lease.node, meeting) &&
      lease.chair.presence !== 'host-away'
    if (led) return lease
    return this.membership.in(meeting).length > 0
      ? { ...lease, chair: { ...lease.chair, presence: 'host-away' } }
      : undefined
  }

  /** One count serves all meetings, so that one which leaves this node and comes back gets new numbers. */
  dealSeat(): number {
    return this.#options.node * SEATS_PER_NODE + (++this.#seats % SEATS_PER_NODE)
  }

  open(meeting: string, site: Site, origin: number): MeetingShard {
    const { node } = this.#options
    const branch = new MeetingShard(
      {
        node,
        meeting,
        members: this.membership,
        stats: this.#host.stats,
        date: () => this.#host.date(),
        send: (to, body) => this.#send(to, meeting, body),
        newLink: () => ++this.#links,
        changed: () => this.changed(),
      },
      site,
      origin,
    )
    this.#branches.set(meeting, branch)
    // At once, so that no other node hears from this one before it knows that it is in the meeting.
    this.#beat()
    return branch
  }

  close(meeting: string, notice: EndNotice | undefined): void {
    const branch = this.#branches.get(meeting)!
    const { claim } = branch
    this.#branches.delete(meeting)
    if (claim) {
      const last: Lease = {
        ...claim,
        notice,
        chair: { ...claim.chair, presence: notice ? 'ended' : 'host-away' },
      }
      this.#leases.note(meeting, last, this.#now)
      this.#leases.write(meeting, branch, last)
    }
    this.#beat()
  }

  changed(): void {
    this.#nextPulse = Math.min(this.#nextPulse, this.#now + SOON_MS)
  }

  advance(now: number): void {
    this.#now = now
    if (now < this.#nextPulse) return
    this.#nextPulse = now + HEARTBEAT_MS
    this.membership.sweep(now)
    this.#beat()
    this.#leases.sweep(now, (meeting) => this.#branches.has(meeting))
    for (const [meeting, branch] of this.#branches) {
      this.#weigh(meeting, now)
      if (this.#branches.has(meeting)) branch.pulse(now)
      if (this.#branches.has(meeting)) this.#leases.maintain(meeting, branch, now)
    }
    this.#regroup()
  }

  receive(bytes: Uint8Array, now: number): void {
    const envelope = decode(Envelope, bytes)
    if (typeof envelope === 'string') return this.#host.stats.dropMessage(envelope)
    const { from, meeting, body } = envelope
    const branch = this.#branches.get(meeting)
    if (branch) branch.receive(from, body, now)
    else if (body.type === 'sums') this.#host.stats.dropSums('meeting')
    else if (body.type === 'report') this.#send([from], meeting, { type: 'detach', link: body.link })
  }

  receiveHeartbeat(key: string, bytes: Uint8Array, now: number): void {
    const heartbeat = decode(NodeHeartbeat, bytes)
    if (typeof heartbeat === 'string')
      return this.#warnOnce('a node speaks another version of the cluster protocol, and is left out', key, {
        version: bytes[0],
      })
    const skewMs = this.membership.hear(heartbeat, now, this.#host.date())
    if (skewMs !== undefined)
      this.#warnOnce("a node's clock differs from this one's: run NTP on both", key, { skewMs })
    this.#regroup()
  }

  receiveLease(meeting: string, bytes: Uint8Array, now: number): void {
    const lease = decode(Lease, bytes)
    if (typeof lease === 'string') return this.#host.stats.dropMessage(lease)
    this.#leases.note(meeting, lease, now)
    this.#weigh(meeting, now)
    this.#host.leased(meeting, lease, now)
  }

  reconnected(): void {
    this.#leases.distrust()
    this.changed()
  }

  #weigh(meeting: string, now: number): void {
    const [branch, lease] = [this.#branches.get(meeting), this.#leases.get(meeting)]
    if (lease && branch?.yieldsTo(lease) && !branch.follows(lease)) branch.follow(lease, now)
  }

  #beat(): void {
    const { node, url, bus } = this.#options
    const meetings = Object.fromEntries(
      [...this.#branches].map(([meeting, { headcount }]) => [meeting, headcount]),
    )
    bus.publishHeartbeat(encode({ node, url, date: this.#host.date(), ...this.#host.status(), meetings }))
  }

  #send(to: readonly number[], meeting: string, body: NodeMessage): void {
    const bytes = encode({ from: this.#options.node, meeting, body })
    this.#host.stats.clusterBytes[body.type === 'sums' ? 'sums' : 'control'] += to.length * bytes.length
    for (const node of to) this.#options.bus.send(node, bytes)
  }

  #regroup(): void {
    const grouping = [
      this.membership.cutOff,
      ...this.membership.others.map(({ url, draining }) => !draining && url),
    ].join()
    if (grouping === this.#grouping) return
    this.#grouping = grouping
    this.#host.regrouped()
  }

  #warnOnce(problem: string, node: string, about: object): void {
    if (this.#warned.has(problem + node)) return
    this.#warned.add(problem + node)
    this.#options.warn?.(problem, { node, ...about })
  }
}
