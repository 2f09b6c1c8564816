import { DEFAULT_SETTINGS, LIMITS, type MachineResources, type Relay, RELAY_LIFE_MS } from '@sotto/protocol'
import { AddressQuotas } from './admission/address-quotas.ts'
import { ClientConnection, type ClientEvents } from './admission/client-connection.ts'
import { JoinRouter } from './admission/join-router.ts'
import { LoadEstimator } from './admission/load-estimator.ts'
import { MeetingRegistry, type MeetingRegistryOptions } from './admission/meeting-registry.ts'
import { ClusterNode, type ClusterOptions } from './cluster/cluster-node.ts'
import type { ClientTransport } from './common/client-transport.ts'
import { ServerStats } from './common/server-stats.ts'
import type { Meeting } from './meeting/meeting.ts'

const SWEEP_MS = 1000
const MIN_MOVED_PER_SWEEP = 20

export interface HubOptions extends Omit<MeetingRegistryOptions, 'stats' | 'quotas' | 'load' | 'cluster'> {
  /** If set, a leader needs a permit that was made from this token to open a meeting. */
  token?: string
  /** If set, nobody is admitted who would overload this machine. */
  machine?: MachineResources
  relay?: () => Relay
  cluster?: ClusterOptions
}

/** The root of the server's core. It accepts connections, runs every timer, and drains the server. */
export class Hub {
  readonly stats = new ServerStats()
  readonly load: LoadEstimator | undefined
  readonly cluster: ClusterNode | undefined
  readonly #options: HubOptions
  readonly #quotas: AddressQuotas
  readonly #registry: MeetingRegistry
  readonly #router: JoinRouter
  /** Every open connection, with the time at which it connected. */
  readonly #clients = new Map<ClientConnection, number>()
  #nextSweep = 0
  #nextRelayRenewal = 0
  #stopsAt: number | undefined

  constructor(options: HubOptions) {
    const { stats } = this
    this.#options = options
    this.#quotas = new AddressQuotas(options.limits)
    this.load =
      options.machine && new LoadEstimator(options.machine, () => this.#meetings.map(({ shape }) => shape))
    this.cluster =
      options.cluster &&
      new ClusterNode(options.cluster, {
        stats,
        date: options.date,
        status: () => ({
          room: this.load?.roomFor(DEFAULT_SETTINGS) ?? options.limits.people,
          draining: this.draining,
        }),
        onLease: (id, lease, now) => this.#router.onLease(id, lease, now),
        onNodesChanged: () => {
          for (const client of this.#clients.keys()) this.#sendNodes(client)
        },
      })
    const shared = { ...options, load: this.load, cluster: this.cluster }
    this.#registry = new MeetingRegistry({ ...shared, stats, quotas: this.#quotas })
    this.#router = new JoinRouter(this.#registry, { ...shared, isDraining: () => this.draining })
  }

  get meetingCount(): number {
    return this.#registry.running.size
  }

  get peopleCount(): number {
    return this.#meetings.reduce((sum, { here }) => sum + here.people, 0)
  }

  get connectionCount(): number {
    return this.#clients.size
  }

  get draining(): boolean {
    return this.#stopsAt !== undefined
  }

  get deadline(): number {
    let soonest = this.#quotas.size > 0 ? this.#nextSweep : Infinity
    for (const { deadline } of this.#registry.running.values()) soonest = Math.min(soonest, deadline)
    return Math.min(soonest, this.cluster?.deadline ?? Infinity)
  }

  advance(now: number): void {
    this.#registry.advance(now)
    this.cluster?.advance(now)
    if (now >= this.#nextSweep) this.#sweep(now)
  }

  connect(transport: ClientTransport, now: number): ClientEvents {
    const { limits } = this.#options
    const client: ClientConnection = new ClientConnection(transport, {
      limits,
      stats: this.stats,
      onEntryMessage: (message, at) => this.#router.handle(client, message, at),
      onClose: () => {
        this.#router.forget(client)
        if (this.#clients.delete(client)) this.#quotas.disconnect(transport.network)
      },
    })
    const exceeded = this.#quotas.connect(transport.network, now)
    if (exceeded) client.refuse(exceeded)
    else this.#accept(client, now)
    return client
  }

  /** Reports that every data channel has been lost. Seats, keys and masks are kept. */
  loseMedia(): void {
    for (const client of this.#clients.keys()) client.loseMedia()
  }

  /** Announces a stop in `ms`. Running meetings go on but no new one opens, and a cluster's clients move away. */
  drain(ms: number, now: number): void {
    this.#stopsAt = now + ms
    this.cluster?.publishSoon()
    for (const client of this.#clients.keys()) this.#sendDrainNotice(client, now)
  }

  close(): void {
    for (const meeting of this.#meetings) meeting.close('shutdown')
    for (const client of this.#clients.keys()) client.close('shutdown')
  }

  get #meetings(): Meeting[] {
    return [...this.#registry.running.values()]
  }

  #accept(client: ClientConnection, now: number): void {
    const { limits, relay } = this.#options
    const { nameLength, chatLength } = limits
    const messageBytes = limits.messageBytes < LIMITS.messageBytes ? limits.messageBytes : undefined
    this.#clients.set(client, now)
    client.send({
      type: 'hello',
      challenge: client.challenge,
      limits: { nameLength, chatLength, messageBytes },
      relay: relay?.(),
    })
    this.#sendNodes(client)
    this.#sendDrainNotice(client, now)
  }

  #sendNodes(client: ClientConnection): void {
    const { cluster } = this
    if (cluster)
      client.send({ type: 'nodes', urls: cluster.alternatives(), cutOff: cluster.liveNodes.cutOff })
  }

  #sendDrainNotice(client: ClientConnection, now: number): void {
    if (this.#stopsAt !== undefined)
      client.send({ type: 'draining', seconds: Math.max(0, Math.round((this.#stopsAt - now) / 1000)) })
  }

  #sweep(now: number): void {
    const { pending } = this.#router
    this.#renewRelays(now)
    this.#moveToOtherNodes(now)
    this.#nextSweep = now + SWEEP_MS
    this.#quotas.sweep(now)
    this.#registry.ended.sweep(now)
    pending.sendHeartbeats()
    for (const [client, since] of this.#clients) {
      const idle = !client.joined && !pending.has(client)
      if (idle && now - since > 1000 * this.#options.limits.entrySeconds) client.refuse('entrySeconds')
    }
  }

  /** A client may open another lane at any time, and needs unexpired TURN credentials for that. */
  #renewRelays(now: number): void {
    const { relay } = this.#options
    if (!relay || now < this.#nextRelayRenewal) return
    this.#nextRelayRenewal = now + RELAY_LIFE_MS / 2
    for (const client of this.#clients.keys()) client.send({ type: 'relay', relay: relay() })
  }

  /** Clients move a few at a time, until a second before the stop, so no leader has to make all masks at once. */
  #moveToOtherNodes(now: number): void {
    if (this.#stopsAt === undefined || !this.cluster?.roomElsewhere) return
    const sweepsLeft = Math.max(1, Math.floor((this.#stopsAt - now) / SWEEP_MS))
    const count = Math.max(MIN_MOVED_PER_SWEEP, Math.ceil(this.#clients.size / sweepsLeft))
    for (const client of [...this.#clients.keys()].slice(0, count)) client.close('shutdown')
  }
}
