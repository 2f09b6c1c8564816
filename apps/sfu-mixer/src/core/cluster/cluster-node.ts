import { type EndNotice, MAX_NODE_URLS } from '@sotto/protocol'
import { SEATS_PER_NODE } from '../common/seat-numbers.ts'
import type { ServerStats } from '../common/server-stats.ts'
import type { Meeting } from '../meeting/meeting.ts'
import { LeaseCache, type UpdateLease } from './lease-cache.ts'
import { MeetingPartition } from './meeting-partition.ts'
import { decode, encode, Envelope, Lease, NodeBeacon, type NodeMessage } from './messages.ts'
import { NODE_BEACON_MS, LiveNodes } from './live-nodes.ts'

/** Changes that come within this time are published together. */
const COALESCE_MS = 10

/** Reaches the other nodes. Any message may be lost. No method may block, throw or call back at once. */
export interface ClusterBus {
  send(node: number, bytes: Uint8Array): void
  publishBeacon(bytes: Uint8Array): void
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

/** This server's part in a cluster. It publishes beacons and leases, and routes messages to its partitions. */
export class ClusterNode {
  /** When the next beacon is due. */
  deadline = 0
  readonly liveNodes: LiveNodes
  readonly #options: ClusterOptions
  readonly #hooks: ClusterHooks
  readonly #leases: LeaseCache
  readonly #partitions = new Map<string, MeetingPartition>()
  readonly #warned = new Set<string>()
  #now = 0
  #nodesSummary = ''
  #turn = 0
  #seatCounter = 0
  #lastStreamId = 0

  constructor(options: ClusterOptions, hooks: ClusterHooks) {
    this.#options = options
    this.#hooks = hooks
    this.liveNodes = new LiveNodes(options.node)
    this.#leases = new LeaseCache((...update) => options.bus.updateLease(...update))
  }

  get roomElsewhere(): boolean {
    return this.liveNodes.others.some(({ room, draining }) => room > 0 && !draining)
  }

  /** Where a client can go if this node fails or is full. Nodes with room come first, in rotating order. */
  alternatives(): string[] {
    const open = this.liveNodes.others.filter(({ draining }) => !draining)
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
    if (this.liveNodes.isOtherIn(meeting, lease.node) && lease.leader.presence !== 'host-away') return lease
    return this.liveNodes.othersIn(meeting).length > 0
      ? { ...lease, leader: { ...lease.leader, presence: 'host-away' } }
      : undefined
  }

  openPartition(meetingId: string, meeting: Meeting, lease: Lease | undefined, now: number): void {
    const { node } = this.#options
    const partition = new MeetingPartition(meeting, {
      node,
      meetingId,
      liveNodes: this.liveNodes,
      date: () => this.#hooks.date(),
      send: (to, body) => this.#send(to, meetingId, body),
      nextStreamId: () => ++this.#lastStreamId,
      // All meetings share the counter, so one that closes here and opens again gets new seat numbers.
      nextSeatNumber: () => node * SEATS_PER_NODE + (++this.#seatCounter % SEATS_PER_NODE),
      publishSoon: () => this.publishSoon(),
    })
    meeting.cluster = partition
    this.#partitions.set(meetingId, partition)
    // Other nodes must learn that this one has the meeting before they get its first message.
    this.#publishBeacon()
    if (!lease) return
    meeting.mixing.epochs.adopt(lease.epochs)
    partition.follow(lease, now)
  }

  closePartition(meeting: string, notice: EndNotice | undefined): void {
    const partition = this.#partitions.get(meeting)!
    const lease = partition.ownLease
    this.#partitions.delete(meeting)
    if (lease) {
      const presence = notice ? 'ended' : 'host-away'
      const last: Lease = { ...lease, notice, leader: { ...lease.leader, presence } }
      this.#leases.set(meeting, last, this.#now)
      this.#leases.write(meeting, partition, last)
    }
    this.#publishBeacon()
  }

  publishSoon(): void {
    this.deadline = Math.min(this.deadline, this.#now + COALESCE_MS)
  }

  advance(now: number): void {
    this.#now = now
    if (now < this.deadline) return
    this.deadline = now + NODE_BEACON_MS
    this.liveNodes.sweep(now)
    this.#publishBeacon()
    this.#leases.sweep(now, (meeting) => this.#partitions.has(meeting))
    for (const [meeting, partition] of this.#partitions) {
      this.#yieldToLease(meeting, now)
      if (this.#partitions.has(meeting)) partition.maintain(now)
      if (this.#partitions.has(meeting)) this.#leases.maintain(meeting, partition, now)
    }
    this.#checkNodesChanged()
  }

  receive(bytes: Uint8Array, now: number): void {
    const envelope = decode(Envelope, bytes)
    if (typeof envelope === 'string') return this.#hooks.stats.dropMessage(envelope)
    const { from, meeting, body } = envelope
    const partition = this.#partitions.get(meeting)
    if (partition) {
      const dropped = partition.receive(from, body, now)
      if (dropped) this.#hooks.stats.dropMessage(dropped)
    } else if (body.type === 'sums') this.#hooks.stats.dropSums('meeting')
    else if (body.type === 'report') this.#send([from], meeting, { type: 'detach', stream: body.stream })
  }

  receiveBeacon(key: string, bytes: Uint8Array, now: number): void {
    const beacon = decode(NodeBeacon, bytes)
    if (typeof beacon === 'string')
      return this.#warnOnce('a node speaks another version of the cluster protocol, and is left out', key, {
        version: bytes[0],
      })
    const skewMs = this.liveNodes.receiveBeacon(beacon, now, this.#hooks.date())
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
    const [partition, lease] = [this.#partitions.get(meeting), this.#leases.get(meeting)]
    if (lease && partition?.yieldsTo(lease) && !partition.follows(lease)) partition.follow(lease, now)
  }

  #publishBeacon(): void {
    const { node, url, bus } = this.#options
    const meetings: NodeBeacon['meetings'] = {}
    for (const [id, { meeting }] of this.#partitions)
      meetings[id] = [meeting.here.people, meeting.here.speakers]
    bus.publishBeacon(encode({ node, url, date: this.#hooks.date(), ...this.#hooks.status(), meetings }))
  }

  #send(to: readonly number[], meeting: string, body: NodeMessage): void {
    const bytes = encode({ from: this.#options.node, meeting, body })
    this.#hooks.stats.clusterBytes[body.type === 'sums' ? 'sums' : 'control'] += to.length * bytes.length
    for (const node of to) this.#options.bus.send(node, bytes)
  }

  #checkNodesChanged(): void {
    const { cutOff, others } = this.liveNodes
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
