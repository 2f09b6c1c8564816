import { equalBytes } from '@noble/curves/utils.js'
import { suiteOf } from '@sotto/he-wasm'
import type { LeaderMessage, ServerMessage } from '@sotto/protocol'
import type { MessageDrop } from '../common/server-stats.ts'
import type { ClusterPort, Headcount } from '../meeting/cluster-port.ts'
import type { Claim } from '../meeting/leader-arbiter.ts'
import type { Meeting } from '../meeting/meeting.ts'
import type { ExchangeSums } from '../mixing/mix-engine.ts'
import { ClusterCoordinator } from './cluster-coordinator.ts'
import { ClusterFollower } from './cluster-follower.ts'
import type { Lease, NodeBeacon, NodeMessage } from './messages.ts'
import { PartialSumExchange } from './partial-sum-exchange.ts'
import type { PartitionContext } from './partition-context.ts'
import { treePositionOf } from './tree-position.ts'

/** The longest that a new leader's first snapshot waits for the other nodes to report their seats. */
const AWAIT_FOLLOWERS_MS = 500
/** Drift between the monotonic and wall clocks. Less is rounding, and more means that the clock was set. */
const DRIFT_MS = { min: 2, max: 1000 }

/** One node's part of a meeting, as coordinator or follower. It mixes its own seats even when it is cut off. */
export class MeetingPartition implements ClusterPort {
  readonly meeting: Meeting
  readonly #context: PartitionContext
  readonly #exchange: PartialSumExchange
  readonly #exchangesSums: boolean
  #coordinator: ClusterCoordinator | undefined
  #follower: ClusterFollower | undefined
  /** The date on which the leader took over on the coordinator's node. */
  #since = 0

  constructor(meeting: Meeting, context: PartitionContext) {
    const { settings, stats } = meeting
    this.meeting = meeting
    this.#context = context
    this.#exchangesSums = suiteOf(settings).divisible && !settings.switchboard
    this.#exchange = new PartialSumExchange(context, settings.batchMs, stats)
  }

  get deadline(): number {
    return this.#exchange.deadline
  }

  get elsewhere(): Headcount {
    const counts = this.#others.map(({ meetings }) => meetings[this.#context.meetingId]!)
    const total = (i: 0 | 1): number => counts.reduce((sum, count) => sum + count[i], 0)
    return { people: total(0), speakers: total(1) }
  }

  /** The lease that this node wants to have stored, if it is the coordinator. */
  get ownLease(): Lease | undefined {
    if (!this.#coordinator) return undefined
    const { originDate: origin, arbiter, mixing } = this.meeting
    const { node } = this.#context
    return { node, since: this.#since, origin, leader: arbiter.state, epochs: mixing.epochs.plan }
  }

  get awaitingFollowers(): boolean {
    const coordinator = this.#coordinator
    if (!coordinator || this.#context.date() - this.#since > AWAIT_FOLLOWERS_MS) return false
    return this.#others.some(({ node }) => !coordinator.hasFollower(node))
  }

  nextSeatNumber(): number {
    return this.#context.nextSeatNumber()
  }

  /** A node that is cut off cannot tell whether the leader is away, so a co-host must not take over there. */
  allowsClaim({ key }: Claim): boolean {
    const { arbiter } = this.meeting
    const isCutOff = this.#follower && this.#context.liveNodes.cutOff
    return !isCutOff || arbiter.isHost(key) || arbiter.isHeldBy(key)
  }

  becomeCoordinator(): void {
    // The previous coordinator will never schedule the mask updates that are under way.
    if (this.#follower) this.meeting.mixing.epochs.withdrawUpdates()
    this.#follower = undefined
    this.#coordinator ??= new ClusterCoordinator(this.meeting, this.#context)
    this.#coordinator.detachAll()
    this.#since = Math.max(this.#context.date(), this.#since + 1)
  }

  routeCommand(command: LeaderMessage): MessageDrop | void {
    return this.#coordinator!.route(command)
  }

  sendToLeader(message: ServerMessage): void {
    this.#follower?.report({ type: 'seat', message })
  }

  sendToFeature(feature: string, message: object): void {
    const nodes = this.#others.map(({ node }) => node)
    if (nodes.length > 0) this.#context.send(nodes, { type: 'feature', feature, message })
  }

  stateChanged(): void {
    this.#context.publishSoon()
  }

  charterChanged(): void {
    this.#follower?.report({ type: 'charter', charter: this.meeting.charter })
    this.#context.publishSoon()
  }

  exchangeFor(tick: number, closedAt: number): ExchangeSums | undefined {
    const { node, meetingId } = this.#context
    const epoch = this.meeting.mixing.epochs.current?.stateAt(-1)
    // A node where nobody has been admitted has no sums to send, and needs none.
    const others = this.#others.filter(({ meetings }) => meetings[meetingId]![0] > 0)
    if (!epoch || !this.#exchangesSums || others.length === 0 || this.meeting.here.people === 0)
      return undefined
    const position = treePositionOf(node, [node, ...others.map((other) => other.node)])
    return this.#exchange.exchangeFor(tick, closedAt, epoch, position)
  }

  receive(from: number, message: NodeMessage, now: number): MessageDrop | void {
    const { mixing, features } = this.meeting
    switch (message.type) {
      case 'sums':
        return this.#exchange.receive(from, message, mixing.mixer.tick, now)
      case 'feature': {
        const feature = features.find(({ name }) => name === message.feature)
        return feature ? feature.receiveFromNode(from, message.message) : 'forbidden'
      }
      case 'command':
      case 'detach':
        if (this.#follower?.lease.node === from) this.#follower.receive(message, now)
        return
      case 'attach':
      case 'report':
        if (this.#coordinator) this.#coordinator.receive(from, message)
        else if (message.type === 'report')
          this.#context.send([from], { type: 'detach', stream: message.stream })
    }
  }

  advance(now: number): void {
    this.#exchange.advance(now)
  }

  /** Keeps ticks aligned with the wall clock, and checks on the other nodes. Call it a few times a second. */
  maintain(now: number): void {
    const { mixer } = this.meeting.mixing
    const drift = this.meeting.originDate - this.#context.date() + now - mixer.origin
    if (Math.abs(drift) > DRIFT_MS.max) return this.meeting.close('shutdown')
    if (Math.abs(drift) > DRIFT_MS.min) mixer.origin += drift
    this.#coordinator?.maintain()
    if (this.#follower) this.follow(this.#follower.lease, now)
  }

  /** Whether a stored lease takes precedence over this node's own state. */
  yieldsTo(lease: Lease): boolean {
    const { node, liveNodes, meetingId } = this.#context
    const own = this.ownLease
    // An end from before the present leader took over is out of date.
    if (!own) return lease.leader.presence !== 'ended' || lease.since >= this.#since
    if (lease.node === node) return false
    if (lease.leader.presence === 'ended') return lease.since > own.since
    if (!liveNodes.isOtherIn(meetingId, lease.node)) return false
    const [theirsAway, ownAway] = [lease, own].map(({ leader }) => leader.presence === 'host-away')
    if (theirsAway !== ownAway) return ownAway!
    return (lease.leader.term - own.leader.term || lease.since - own.since || lease.node - node) > 0
  }

  follows(lease: Lease): boolean {
    return this.#follower?.lease === lease
  }

  /** Makes this node a follower of the lease's holder, and deposes a leader who is here. */
  follow(lease: Lease, now: number): void {
    const { meeting } = this
    const { arbiter } = meeting
    if (lease.leader.presence === 'ended') return meeting.close('ended', lease.notice)
    // The meeting was opened twice, on two nodes that could not reach each other.
    if (lease.origin !== meeting.originDate) return meeting.close()

    const deposed = arbiter.seat
    const replaced = deposed && equalBytes(arbiter.state.holder.key, lease.leader.holder.key)
    const reachable = this.#context.liveNodes.isOtherIn(this.#context.meetingId, lease.node)
    arbiter.seat = undefined
    this.#coordinator?.detachAll()
    this.#coordinator = undefined
    if (this.#follower?.lease.node === lease.node && this.#since === lease.since) this.#follower.lease = lease
    else this.#follower = new ClusterFollower(meeting, lease, this.#context)
    this.#since = lease.since
    arbiter.follow({ ...lease.leader, presence: reachable ? lease.leader.presence : 'host-away' })
    meeting.updateCharter(lease.leader.charter)
    if (!replaced) deposed?.send({ type: 'not-leading' })
    meeting.leaderChanges.announcePresence()
    if (reachable) this.#follower.maintain(now)
    if (replaced) deposed.connection.close('replaced')
  }

  get #others(): NodeBeacon[] {
    return this.#context.liveNodes.othersIn(this.#context.meetingId)
  }
}
