import { bytesToHex, equalBytes } from '@noble/curves/utils.js'
import { suiteOf } from '@sotto/he-wasm'
import type { Shape } from '@sotto/he-wasm/cost'
import type { Evaluator } from '@sotto/he-wasm/mixer'
import type { QueriedMethod, Responder } from '@sotto/he-wasm/mixer/lines'
import {
  type Charter,
  DEFAULT_SETTINGS,
  type EntryMessage,
  isCharterOf,
  leadTranscript,
  LIMITS,
  type Machine,
  mayLead,
  meetingIdOf,
  type OfType,
  pack,
  permitFor,
  type Relay,
  RELAY_LIFE_MS,
  type ServerLimits,
  type Settings,
  verify,
} from '@sotto/protocol'
import { Addresses } from './addresses.ts'
import { Caller, type Connection } from './caller.ts'
import type { Claim } from './chair.ts'
import type { Client } from './client.ts'
import { Cluster, type ClusterOptions } from './cluster/cluster.ts'
import type { Lease } from './cluster/messages.ts'
import { Endings } from './endings.ts'
import type { Engine } from './engine.ts'
import { type Clerk, clerkOf } from './lines/clerk.ts'
import { Load } from './load.ts'
import type { MaskBudget } from './mask-store.ts'
import { Meeting } from './meeting.ts'
import { Porch } from './porch.ts'
import { Probe } from './probe.ts'
import { type MessageDrop, Stats } from './stats.ts'

const SWEEP_MS = 1000
const LEAST_MOVED = 20

export interface HubOptions {
  /** An engine calls `failed`, later and once, if it has lost its work. */
  createEvaluator(settings: Settings, failed: () => void): Evaluator | Engine
  /** The same for private lines. Without it there are none. */
  createResponder?: (method: QueriedMethod, failed: () => void) => Responder | Clerk
  limits: ServerLimits
  /** Milliseconds since 1970. For certificates, and in a cluster for the ticks. */
  date: () => number
  /** With one, only a leader who has a permit made from it can open a meeting. */
  token?: string
  /** With one, nobody is let in who would overload it. */
  machine?: Machine
  /** Makes one client's credentials for TURN. */
  relay?: () => Relay
  /** With one, this is a node among others. */
  cluster?: ClusterOptions
}

/** All of a server's meetings, and the way into them. */
export class Hub {
  readonly stats = new Stats()
  readonly load: Load | undefined
  readonly cluster: Cluster | undefined
  readonly #options: HubOptions
  readonly #meetings = new Map<string, Meeting>()
  readonly #addresses: Addresses
  readonly #porch = new Porch()
  readonly #endings = new Endings()
  /** Everyone who is connected, and since when. */
  readonly #callers = new Map<Caller, number>()
  readonly #probing = new Set<Caller>()
  readonly #masks: MaskBudget
  #now = 0
  #nextSweep = 0
  #nextRelays = 0
  #stopsAt: number | undefined

  constructor(options: HubOptions) {
    this.#options = options
    this.#addresses = new Addresses(options.limits)
    this.#masks = { bytesLeft: options.limits.allMaskBytes, refusal: 'server-memory' }
    const shapes = (): Shape[] => [...this.#meetings.values()].map(({ shape }) => shape)
    this.load = options.machine && new Load(options.machine, shapes)
    this.cluster =
      options.cluster &&
      new Cluster(options.cluster, {
        stats: this.stats,
        date: options.date,
        status: () => ({
          room: this.load?.roomFor(DEFAULT_SETTINGS) ?? options.limits.people,
          draining: this.draining,
        }),
        leased: (...news) => this.#followLease(...news),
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

  connect(client: Client, now: number): Connection {
    const { limits } = this.#options
    const caller = new Caller(client, {
      limits,
      stats: this.stats,
      enter: (...entry) => this.#enter(...entry),
      onClose: () => {
        this.#porch.remove(caller)
        this.#probing.delete(caller)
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
      caller.tell({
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

  #showNodes(caller: Caller): void {
    if (this.cluster)
      caller.tell({ type: 'nodes', urls: this.cluster.alternatives(), cutOff: this.cluster.members.cutOff })
  }

  /** Some at each sweep, so that a leader is not asked for everyone's masks at once. All have gone a second before the end. */
  #moveOut(now: number): void {
    if (this.#stopsAt === undefined || !this.cluster?.roomElsewhere) return
    const sweeps = Math.max(1, Math.floor((this.#stopsAt - now) / SWEEP_MS))
    const callers = [...this.#callers.keys()]
    for (const caller of callers.slice(0, Math.max(LEAST_MOVED, Math.ceil(callers.length / sweeps))))
      caller.close('shutdown')
  }

  #followLease(id: string, { chair }: Lease, now: number): void {
    if (chair.presence === 'ended') {
      if (!this.#meetings.has(id) && !this.#endings.has(id)) this.#endings.add(id, chair.charter.version, now)
    } else if (this.cluster!.running(id)) {
      this.#endings.delete(id)
      for (const [caller, charter] of new Map(this.#porch.waitingFor(id)))
        this.#join(caller, id, { charter }, now)
    }
  }

  #warn(caller: Caller, now: number): void {
    if (this.#stopsAt !== undefined)
      caller.tell({ type: 'draining', seconds: Math.max(0, Math.round((this.#stopsAt - now) / 1000)) })
  }

  /** A new lane needs credentials that still hold. */
  #renewRelays(now: number): void {
    const { relay } = this.#options
    if (!relay || now < this.#nextRelays) return
    this.#nextRelays = now + RELAY_LIFE_MS / 2
    for (const caller of this.#callers.keys()) caller.tell({ type: 'relay', relay: relay() })
  }

  #sweep(now: number): void {
    this.#renewRelays(now)
    this.#moveOut(now)
    this.#nextSweep = now + SWEEP_MS
    this.#addresses.sweep(now)
    this.#endings.sweep(now)
    this.#porch.beat()
    for (const [caller, since] of this.#callers) {
      const idle = !caller.place && !this.#porch.has(caller)
      if (idle && now - since > 1000 * this.#options.limits.entrySeconds) caller.refuse('entrySeconds')
    }
  }

  #enter(caller: Caller, message: EntryMessage, now: number): MessageDrop | void {
    if (message.type === 'lead') return this.#lead(caller, message, now)
    if (caller.place) return 'forbidden'
    if (message.type === 'probe') return this.#probe(caller, message.settings)
    const id = bytesToHex(message.meeting)
    if (message.type === 'peek') {
      const chair = this.#meetings.get(id)?.chair ?? this.cluster?.running(id)?.chair
      const presence = chair?.presence ?? (this.#endings.has(id) ? 'ended' : 'no-meeting')
      return caller.tell({ type: 'presence', presence, term: 0, settings: chair?.charter.settings })
    }
    if (message.charter && !isCharterOf(message.meeting, message.charter)) return caller.close('not-the-host')
    if (!this.#sendsOn(caller, id)) this.#join(caller, id, message, now)
  }

  /** It never takes a seat, so `entrySeconds` ends it. */
  #probe(caller: Caller, settings: Settings): void {
    if (this.#probing.size >= this.#options.limits.probes) return caller.refuse('probes')
    this.#porch.remove(caller)
    this.#probing.add(caller)
    caller.probe = new Probe(settings)
  }

  /** The charter has been checked. */
  #join(
    caller: Caller,
    id: string,
    { charter, evenIfEnded }: Omit<OfType<EntryMessage, 'join'>, 'type' | 'meeting'>,
    now: number,
  ): void {
    this.#porch.remove(caller)
    if (!evenIfEnded && this.#endings.has(id, charter?.version)) return caller.close('ended')
    const lease = this.#meetings.has(id) ? undefined : this.cluster?.running(id)
    const meeting = lease ? this.#branchOut(caller, id, lease, now) : this.#meetings.get(id)
    if (lease && !meeting) return
    if (charter) meeting?.amend(charter)
    const { limits } = this.#options
    const waiting = meeting?.waiting ?? [...this.#porch.waitingFor(id).keys()]
    const neighbours = waiting.filter(({ client }) => client.network === caller.client.network)
    if (waiting.length >= limits.waiting) return caller.refuse('waiting')
    if (neighbours.length >= limits.waitingPerAddress) return caller.refuse('waitingPerAddress')
    if (meeting) return void meeting.join(caller)
    this.#porch.add(id, caller, charter)
    caller.tell({ type: 'presence', presence: 'no-meeting', term: 0 })
  }

  #lead(caller: Caller, claim: Claim, now: number): MessageDrop | void {
    const { charter, key, session, signature } = claim
    const meetingId = meetingIdOf(charter.meetingKey)
    const signed = leadTranscript(caller.challenge, meetingId, session)
    if (!verify(signature, signed, key) || !isCharterOf(meetingId, charter))
      return caller.close('not-the-host')

    const id = bytesToHex(meetingId)
    const running = this.#meetings.get(id)
    if (caller.place && caller.place.meeting !== running) return 'forbidden'
    if (!caller.place && this.#sendsOn(caller, id, true)) return
    const lease = running ? undefined : this.cluster?.running(id)
    const known = running?.charter ?? lease?.chair.charter
    if (known && !equalBytes(pack(known.settings), pack(charter.settings)))
      return caller.close('other-settings')
    running?.amend(charter)

    const newest =
      running?.charter ?? this.#newestCharter(id, known && known.version > charter.version ? known : charter)
    if (newest.version > charter.version) caller.tell({ type: 'charter', charter: newest })
    if (!mayLead(newest, key, this.#options.date())) {
      caller.tell({ type: 'not-leading' })
      return caller.place ? undefined : this.#join(caller, id, claim, now)
    }
    const meeting =
      running ??
      (lease
        ? this.#branchOut(caller, id, lease, now)
        : this.#open(caller, id, { ...claim, charter: newest }, now))
    if (!meeting) return
    meeting.amend(newest)
    this.#porch.remove(caller)
    meeting.claim(caller, claim)
    for (const [early] of this.#porch.waitingFor(id)) {
      this.#porch.remove(early)
      meeting.join(early)
    }
  }

  /** Sends a newcomer to another node if this one is stopping or full. A client tries the nodes that it has been shown. */
  #sendsOn(caller: Caller, id: string, leads = false): boolean {
    if (!this.cluster?.roomElsewhere) return false
    const settings = this.#meetings.get(id)?.settings ?? DEFAULT_SETTINGS
    const full = !leads && suiteOf(settings).divisible && this.load?.roomFor(settings) === 0
    if (this.draining) caller.close('shutdown')
    else if (full) caller.refuseForLoad()
    return this.draining || full
  }

  /** Takes up a meeting that is running on other nodes, or sends the caller to where it can be joined. */
  #branchOut(caller: Caller, id: string, lease: Lease, now: number): Meeting | void {
    const { charter } = lease.chair
    if (suiteOf(charter.settings).divisible) return this.#create(caller, id, charter, now, lease)
    caller.tell({
      type: 'nodes',
      urls: this.cluster!.members.in(id)
        .map(({ url }) => url)
        .slice(0, 1),
      cutOff: false,
    })
    caller.close('shutdown')
  }

  /** Members who wait may know of a revocation that whoever comes to lead does not mention. */
  #newestCharter(id: string, claimed: Charter): Charter {
    return [...this.#porch.waitingFor(id).values()].reduce<Charter>(
      (newest, brought) => (brought && brought.version > newest.version ? brought : newest),
      claimed,
    )
  }

  /** Or sends the caller away, with the reason. */
  #open(caller: Caller, id: string, claim: Claim, now: number): Meeting | void {
    const { token } = this.#options
    const { charter, key, permit = new Uint8Array(), evenIfEnded } = claim
    if (this.draining) return caller.close('shutdown')
    const reopens = evenIfEnded && equalBytes(key, charter.meetingKey)
    if (!reopens && this.#endings.has(id, charter.version)) return caller.close('ended')
    if (token !== undefined && !equalBytes(permit, permitFor(token, meetingIdOf(charter.meetingKey))))
      return caller.close('token')
    if (this.load && this.load.roomFor(charter.settings) < 2) return caller.refuseForLoad()
    return this.#create(caller, id, charter, now)
  }

  #create(caller: Caller, id: string, charter: Charter, now: number, lease?: Lease): Meeting | void {
    const { limits, date, createResponder } = this.#options
    if (this.#meetings.size >= limits.meetings) return caller.refuse('meetings')
    const share = this.#addresses.openMeeting(caller.client.network)
    if (!share) return caller.refuse('meetingsPerAddress')

    const onClose = (ended: boolean): void => {
      share.giveBack()
      this.#meetings.delete(id)
      this.cluster?.close(id, ended)
      if (ended) this.#endings.add(id, meeting.charter.version, this.#now)
    }
    // Its people come back by themselves, as after a restart.
    const failed = (): void => meeting.close('shutdown')
    const evaluator = this.#options.createEvaluator(charter.settings, failed)
    const hireClerk =
      createResponder && ((method: QueriedMethod) => clerkOf(createResponder(method, failed), method))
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
    this.#endings.delete(id)
    return meeting
  }
}
