import type { MeetingShape } from '@sotto/he-wasm'
import type { Evaluator } from '@sotto/he-wasm/mixer'
import type { QueriedMethod, PirResponder } from '@sotto/he-wasm/mixer/lines'
import {
  type Charter,
  DEFAULT_SETTINGS,
  type EndNotice,
  LIMITS,
  type MachineResources,
  type Relay,
  RELAY_LIFE_MS,
  type ServerLimits,
  type Settings,
} from '@sotto/protocol'
import { AddressQuotas } from './admission/address-quotas.ts'
import { ClientConnection, type ClientEvents } from './admission/client-connection.ts'
import type { ClientTransport } from './common/client-transport.ts'
import { ClusterNode, type ClusterOptions } from './cluster/cluster-node.ts'
import type { Lease } from './cluster/messages.ts'
import type { MixEngine } from './mixing/mix-engine.ts'
import { type PirEngine, pirEngineOf } from './features/lines/pir-engine.ts'
import { LoadEstimator } from './admission/load-estimator.ts'
import type { MemoryBudget } from './mixing/mask-store.ts'
import { Meeting } from './meeting/meeting.ts'
import { type House, JoinRouter } from './admission/join-router.ts'
import { ServerStats } from './common/server-stats.ts'

const SWEEP_MS = 1000
const LEAST_MOVED = 20

export interface HubOptions {
  /** An engine calls `failed`, later and once, if it has lost its work. */
  createEvaluator(settings: Settings, failed: () => void): Evaluator | MixEngine
  /** The same for private lines. Without it there are none. */
  createResponder?: (method: QueriedMethod, failed: () => void) => PirResponder | PirEngine
  limits: ServerLimits
  /** Milliseconds since 1970. For certificates, and in a cluster for the ticks. */
  date: () => number
  /** With one, only a leader who has a permit made from it can open a meeting. */
  token?: string
  /** With one, nobody is let in who would overload it. */
  machine?: MachineResources
  /** Makes one client's credentials for TURN. */
  relay?: () => Relay
  /** With one, this is a node among others. */
  cluster?: ClusterOptions
}

/** All of a server's connections and meetings, from its start to its drain. */
export class Hub implements House {
  readonly stats = new ServerStats()
  readonly load: LoadEstimator | undefined
  readonly cluster: ClusterNode | undefined
  readonly #options: HubOptions
  readonly #meetings = new Map<string, Meeting>()
  readonly #addresses: AddressQuotas
  readonly #reception: JoinRouter
  /** Everyone who is connected, and since when. */
  readonly #callers = new Map<ClientConnection, number>()
  readonly #masks: MemoryBudget
  #now = 0
  #nextSweep = 0
  #nextRelays = 0
  #stopsAt: number | undefined

  constructor(options: HubOptions) {
    this.#options = options
    this.#addresses = new AddressQuotas(options.limits)
    this.#reception = new JoinRouter(this, {
      ...options,
      meetings: this.#meetings,
      create: (...opening) => this.#create(...opening),
    })
    this.#masks = { bytesLeft: options.limits.allMaskBytes, refusal: 'server-memory' }
    const shapes = (): MeetingShape[] => [...this.#meetings.values()].map(({ shape }) => shape)
    this.load = options.machine && new LoadEstimator(options.machine, shapes)
    this.cluster =
      options.cluster &&
      new ClusterNode(options.cluster, {
        stats: this.stats,
        date: options.date,
        status: () => ({
          room: this.load?.roomFor(DEFAULT_SETTINGS) ?? options.limits.people,
          draining: this.draining,
        }),
        leased: (...news) => this.#reception.followLease(...news),
        regrouped: () => {
          for (const caller of this.#callers.keys()) this.#showNodes(caller)
        },
      })
  }

  get meetingCount(): number {
    return this.#meetings.size
  }

  get peopleCount(): number {
    return [...this.#meetings.values()].reduce((sum, { shape }) => sum + shape.people, 0)
  }

  get connectionCount(): number {
    return this.#callers.size
  }

  get draining(): boolean {
    return this.#stopsAt !== undefined
  }

  /** When `advance` next has work to do. */
  get deadline(): number {
    let deadline = Math.min(
      this.#addresses.size > 0 ? this.#nextSweep : Infinity,
      this.cluster?.deadline ?? Infinity,
    )
    for (const meeting of this.#meetings.values()) deadline = Math.min(deadline, meeting.deadline)
    return deadline
  }

  advance(now: number): void {
    this.#now = now
    for (const meeting of this.#meetings.values()) meeting.advance(now)
    this.cluster?.advance(now)
    if (now >= this.#nextSweep) this.#sweep(now)
  }

  connect(client: ClientTransport, now: number): ClientEvents {
    const { limits } = this.#options
    const caller = new ClientConnection(client, {
      limits,
      stats: this.stats,
      enter: (...entry) => this.#reception.enter(...entry),
      onClose: () => {
        this.#reception.forget(caller)
        if (this.#callers.delete(caller)) this.#addresses.disconnect(client.network)
      },
    })
    const passed = this.#addresses.connect(client.network, now)
    if (passed) {
      caller.refuse(passed)
    } else {
      const { nameLength, chatLength } = limits
      const messageBytes = limits.messageBytes < LIMITS.messageBytes ? limits.messageBytes : undefined
      this.#callers.set(caller, now)
      caller.send({
        type: 'hello',
        challenge: caller.challenge,
        limits: { nameLength, chatLength, messageBytes },
        relay: this.#options.relay?.(),
      })
      this.#showNodes(caller)
      this.#warn(caller, now)
    }
    return caller
  }

  /** Every data channel has gone at once. Seats, keys and masks stay as they are. */
  loseMedia(): void {
    for (const caller of this.#callers.keys()) caller.loseMedia()
  }

  /** Tells everyone when the server will stop. Running meetings go on until then, and no new one opens. In a cluster, people are sent to other nodes. */
  drain(ms: number, now: number): void {
    this.#stopsAt = now + ms
    this.cluster?.changed()
    for (const caller of this.#callers.keys()) this.#warn(caller, now)
  }

  close(): void {
    for (const meeting of this.#meetings.values()) meeting.close('shutdown')
    for (const caller of this.#callers.keys()) caller.close('shutdown')
  }

  #showNodes(caller: ClientConnection): void {
    if (this.cluster)
      caller.send({
        type: 'nodes',
        urls: this.cluster.alternatives(),
        cutOff: this.cluster.membership.cutOff,
      })
  }

  /** Some at each sweep, so that a leader is not asked for everyone's masks at once. All have gone a second before the end. */
  #moveOut(now: number): void {
    if (this.#stopsAt === undefined || !this.cluster?.roomElsewhere) return
    const sweeps = Math.max(1, Math.floor((this.#stopsAt - now) / SWEEP_MS))
    const callers = [...this.#callers.keys()]
    for (const caller of callers.slice(0, Math.max(LEAST_MOVED, Math.ceil(callers.length / sweeps))))
      caller.close('shutdown')
  }

  #warn(caller: ClientConnection, now: number): void {
    if (this.#stopsAt !== undefined)
      caller.send({ type: 'draining', seconds: Math.max(0, Math.round((this.#stopsAt - now) / 1000)) })
  }

  /** A new lane needs credentials that still hold. */
  #renewRelays(now: number): void {
    const { relay } = this.#options
    if (!relay || now < this.#nextRelays) return
    this.#nextRelays = now + RELAY_LIFE_MS / 2
    for (const caller of this.#callers.keys()) caller.send({ type: 'relay', relay: relay() })
  }

  #sweep(now: number): void {
    this.#renewRelays(now)
    this.#moveOut(now)
    this.#nextSweep = now + SWEEP_MS
    this.#addresses.sweep(now)
    this.#reception.sweep(now)
    for (const [caller, since] of this.#callers) {
      const idle = !caller.place && !this.#reception.keeps(caller)
      if (idle && now - since > 1000 * this.#options.limits.entrySeconds) caller.refuse('entrySeconds')
    }
  }

  #create(
    caller: ClientConnection,
    id: string,
    charter: Charter,
    now: number,
    lease?: Lease,
  ): Meeting | void {
    const { limits, date, createResponder } = this.#options
    if (this.#meetings.size >= limits.meetings) return caller.refuse('meetings')
    const share = this.#addresses.openMeeting(caller.transport.network)
    if (!share) return caller.refuse('meetingsPerAddress')

    const onClose = (notice: EndNotice | undefined): void => {
      share.giveBack()
      this.#meetings.delete(id)
      this.cluster?.close(id, notice)
      if (notice) this.#reception.endings.add(id, meeting.charter.version, notice, this.#now)
    }
    // Its people come back by themselves, as after a restart.
    const failed = (): void => meeting.close('shutdown')
    const evaluator = this.#options.createEvaluator(charter.settings, failed)
    const hireClerk =
      createResponder && ((method: QueriedMethod) => pirEngineOf(createResponder(method, failed), method))
    // Whoever comes first to a branch may be any guest, whose address must not bound the meeting's masks.
    const shared = {
      limits,
      date,
      stats: this.stats,
      sharedBudgets: lease ? [this.#masks] : [share.masks, this.#masks],
    }
    const cluster = this.cluster && { of: this.cluster, id, lease }
    const meeting: Meeting = new Meeting(
      { ...shared, load: this.load, cluster, charter, evaluator, hireClerk, onClose },
      now,
    )
    this.#meetings.set(id, meeting)
    this.#reception.endings.delete(id)
    return meeting
  }
}
