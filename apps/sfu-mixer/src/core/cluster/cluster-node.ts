import { type EndNotice, MAX_NODE_URLS } from '@sotto/protocol'
import { SEATS_PER_NODE } from '../common/seat-numbers.ts'
import type { ServerStats } from '../common/server-stats.ts'
import type { Meeting } from '../meeting/meeting.ts'
import { LeaseCache, type UpdateLease } from './lease-cache.ts'
import { MeetingPartition } from './meeting-partition.ts'
import { decode, encode, Envelope, Lease, NodeBeacon, type NodeMessage } from './messages.ts'
import { NODE_HEARTBEAT_MS, LiveNodes } from './live-nodes.ts'

/** Changes that come within this time are published together. */
const COALESCE_MS = 10

/** Reaches the other nodes. Any message may be lost. No method may block, throw or call back at once. */
export interface ClusterBus {
  send(node: number, bytes: Uint8Array): void
  publishHeartbeat(bytes: Uint8Array): void
  updateLease: UpdateLease
}

export interface ClusterOptions {
  /** No other live node has this number. */
  node: number
  /** The URL at which clients reach this particular node. */
  url: string
  bus: ClusterBus
  warn?(problem: string, about: object): void
}

interface ClusterHooks {
  stats: ServerStats
  date(): number
  status(): Pick<NodeBeacon, 'room' | 'draining'>
  /** A meeting has opened, changed or ended on some node. */
  onLease(meeting: string, lease: Lease, now: number): void
  onNodesChanged(): void
}

/** This server's part in a cluster. It publishes heartbeats and leases, and routes messages to its shards. */
export class ClusterNode {
  /** When the next heartbeat is due. */
  deadline = 0
  readonly membership: LiveNodes
  readonly #options: ClusterOptions
  readonly #hooks: ClusterHooks
  readonly #leases: LeaseCache
  readonly #shards = new Map<string, MeetingPartition>()
  readonly #warned = new Set<string>()
  #now = 0
  #nodesSummary = ''
  #turn = 0
  #seatCounter = 0
  #lastStreamId = 0

  constructor(options: ClusterOptions, hooks: ClusterHooks) {
    this.#options = options
    this.#hooks = hooks
    this.membership = new LiveNodes(options.node)
    this.#leases = new LeaseCache((...update) => options.bus.updateLease(...update))
  }

  get roomElsewhere(): boolean {
    return this.membership.others.some(({ room, draining }) => room > 0 && !draining)
  }

  /** Where a client can go if this node fails or is full. Nodes with room come first, in rotating order. */
  alternatives(): string[] {
    const open = this.membership.others.filter(({ draining }) => !draining)
    const first = this.#turn++ % Math.max(1, open.length)
    const inTurn = [...open.slice(first), ...open.slice(0, first)]
    return inTurn
      .sort((a, b) => Math.sign(b.room) - Math.sign(a.room))
      .map(({ url }) => url)
      .slice(0, MAX_NODE_URLS)
  }

  runningElsewhere(meeting: string): Lease | undefined {
    const lease = this.#leases.get(meeting)
    if (!lease || lease.leader.presence === 'ended') return undefined
    if (this.membership.isOtherIn(meeting, lease.node) && lease.leader.presence !== 'host-away') return lease
    return this.membership.othersIn(meeting).length > 0
      ? { ...lease, leader: { ...lease.leader, presence: 'host-away' } }
      : undefined
  }

  openShard(meetingId: string, meeting: Meeting, lease: Lease | undefined, now: number): void {
    const { node } = this.#options
    const shard = new MeetingPartition(meeting, {
      node,
      meetingId,
      membership: this.membership,
      date: () => this.#hooks.date(),
      send: (to, body) => this.#send(to, meetingId, body),
      nextStreamId: () => ++this.#lastStreamId,
      // All meetings share the counter, so one that closes here and opens again gets new seat numbers.
      nextSeatNumber: () => node * SEATS_PER_NODE + (++this.#seatCounter % SEATS_PER_NODE),
      publishSoon: () => this.publishSoon(),
    })
    meeting.cluster = shard
    this.#shards.set(meetingId, shard)
    // Other nodes must learn that this one has the meeting before they get its first message.
    this.#publishHeartbeat()
    if (!lease) return
    meeting.pipeline.epochs.adopt(lease.epochs)
    shard.follow(lease, now)
  }

  closeShard(meeting: string, notice: EndNotice | undefined): void {
    const shard = this.#shards.get(meeting)!
    const lease = shard.ownLease
    this.#shards.delete(meeting)
    if (lease) {
      const presence = notice ? 'ended' : 'host-away'
      const last: Lease = { ...lease, notice, leader: { ...lease.leader, presence } }
      this.#leases.set(meeting, last, this.#now)
      this.#leases.write(meeting, shard, last)
    }
    this.#publishHeartbeat()
  }

  publishSoon(): void {
    this.deadline = Math.min(this.deadline, this.#now + COALESCE_MS)
  }

  advance(now: number): void {
    this.#now = now
    if (now < this.deadline) return
    this.deadline = now + NODE_HEARTBEAT_MS
    this.membership.sweep(now)
    this.#publishHeartbeat()
    this.#leases.sweep(now, (meeting) => this.#shards.has(meeting))
    for (const [meeting, shard] of this.#shards) {
      this.#yieldToLease(meeting, now)
      if (this.#shards.has(meeting)) shard.maintain(now)
      if (this.#shards.has(meeting)) this.#leases.maintain(meeting, shard, now)
    }
    this.#checkNodesChanged()
  }

  receive(bytes: Uint8Array, now: number): void {
    const envelope = decode(Envelope, bytes)
    if (typeof envelope === 'string') return this.#hooks.stats.dropMessage(envelope)
    const { from, meeting, body } = envelope
    const shard = this.#shards.get(meeting)
    if (shard) {
      const dropped = shard.receive(from, body, now)
      if (dropped) this.#hooks.stats.dropMessage(dropped)
    } else if (body.type === 'sums') this.#hooks.stats.dropSums('meeting')
    else if (body.type === 'report') this.#send([from], meeting, { type: 'detach', stream: body.stream })
  }

  receiveHeartbeat(key: string, bytes: Uint8Array, now: number): void {
    const heartbeat = decode(NodeBeacon, bytes)
    if (typeof heartbeat === 'string')
      return this.#warnOnce('a node speaks another version of the cluster protocol, and is left out', key, {
        version: bytes[0],
      })
    const skewMs = this.membership.receiveHeartbeat(heartbeat, now, this.#hooks.date())
    if (skewMs !== undefined)
      this.#warnOnce("a node's clock differs from this one's: run NTP on both", key, { skewMs })
    this.#checkNodesChanged()
  }

  receiveLease(meeting: string, bytes: Uint8Array, now: number): void {
    const lease = decode(Lease, bytes)
    if (typeof lease === 'string') return this.#hooks.stats.dropMessage(lease)
    this.#leases.set(meeting, lease, now)
    this.#yieldToLease(meeting, now)
    this.#hooks.onLease(meeting, lease, now)
  }

  reconnected(): void {
    this.#leases.markStale()
    this.publishSoon()
  }

  #yieldToLease(meeting: string, now: number): void {
    const [shard, lease] = [this.#shards.get(meeting), this.#leases.get(meeting)]
    if (lease && shard?.yieldsTo(lease) && !shard.follows(lease)) shard.follow(lease, now)
  }

  #publishHeartbeat(): void {
    const { node, url, bus } = this.#options
    const meetings: NodeBeacon['meetings'] = {}
    for (const [id, { meeting }] of this.#shards) meetings[id] = [meeting.here.people, meeting.here.speakers]
    bus.publishHeartbeat(encode({ node, url, date: this.#hooks.date(), ...this.#hooks.status(), meetings }))
  }

  #send(to: readonly number[], meeting: string, body: NodeMessage): void {
    const bytes = encode({ from: this.#options.node, meeting, body })
    this.#hooks.stats.clusterBytes[body.type === 'sums' ? 'sums' : 'control'] += to.length * bytes.length
    for (const node of to) this.#options.bus.send(node, bytes)
  }

  #checkNodesChanged(): void {
    const { cutOff, others } = this.membership
    const summary = [cutOff, ...others.map(({ url, draining }) => !draining && url)].join()
    if (summary === this.#nodesSummary) return
    this.#nodesSummary = summary
    this.#hooks.onNodesChanged()
  }

  #warnOnce(problem: string, node: string, about: object): void {
    if (this.#warned.has(problem + node)) return
    this.#warned.add(problem + node)
    this.#options.warn?.(problem, { node, ...about })
  }
}
