import { bytesToHex, equalBytes } from '@noble/curves/utils.js'
import type { Shape } from '@sotto/he-wasm/cost'
import type { Evaluator } from '@sotto/he-wasm/mixer'
import {
  type Charter,
  type EntryMessage,
  isCharterOf,
  leadTranscript,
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
import { Endings } from './endings.ts'
import type { Engine } from './engine.ts'
import { Load } from './load.ts'
import type { MaskBudget } from './mask-store.ts'
import { Meeting } from './meeting.ts'
import { Porch } from './porch.ts'
import { Probe } from './probe.ts'
import { type MessageDrop, Stats } from './stats.ts'

const SWEEP_MS = 1000

export interface HubOptions {
  /** An engine calls `failed`, later and once, if it has lost its work. */
  createEvaluator(settings: Settings, failed: () => void): Evaluator | Engine
  limits: ServerLimits
  /** Milliseconds since 1970. Only certificates need it. */
  date: () => number
  /** With one, only a leader who has a permit made from it can open a meeting. */
  token?: string
  /** With one, nobody is let in who would overload it. */
  machine?: Machine
  /** Makes one client's credentials for TURN. */
  relay?: () => Relay
}

/** All of a server's meetings, and the way into them. */
export class Hub {
  readonly stats = new Stats()
  readonly load: Load | undefined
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
    let deadline = this.#addresses.size > 0 ? this.#nextSweep : Infinity
    for (const meeting of this.#meetings.values()) deadline = Math.min(deadline, meeting.deadline)
    return deadline
  }

  advance(now: number): void {
    this.#now = now
    for (const meeting of this.#meetings.values()) meeting.advance(now)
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
      this.#callers.set(caller, now)
      caller.tell({
        type: 'hello',
        challenge: caller.challenge,
        limits: { nameLength, chatLength },
        relay: this.#options.relay?.(),
      })
      this.#warn(caller, now)
    }
    return caller
  }

  /** Every data channel has gone at once. Seats, keys and masks stay as they are. */
  loseMedia(): void {
    for (const caller of this.#callers.keys()) caller.loseMedia()
  }

  /** Tells everyone when the server will stop. Running meetings go on until then, and no new one opens. */
  drain(ms: number, now: number): void {
    this.#stopsAt = now + ms
    for (const caller of this.#callers.keys()) this.#warn(caller, now)
  }

  close(): void {
    for (const meeting of this.#meetings.values()) meeting.close('shutdown')
    for (const caller of this.#callers.keys()) caller.close('shutdown')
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
      const meeting = this.#meetings.get(id)
      const presence = meeting?.presence ?? (this.#endings.has(id) ? 'ended' : 'no-meeting')
      return caller.tell({ type: 'presence', presence, term: 0, settings: meeting?.settings })
    }
    if (message.charter && !isCharterOf(message.meeting, message.charter)) return caller.close('not-the-host')
    this.#join(caller, id, message)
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
  ): void {
    const meeting = this.#meetings.get(id)
    this.#porch.remove(caller)
    if (!evenIfEnded && this.#endings.has(id, charter?.version)) return caller.close('ended')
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
    if (running && !equalBytes(pack(running.settings), pack(charter.settings)))
      return caller.close('other-settings')
    running?.amend(charter)

    const newest = running?.charter ?? this.#newestCharter(id, charter)
    if (newest.version > charter.version) caller.tell({ type: 'charter', charter: newest })
    if (!mayLead(newest, key, this.#options.date())) {
      caller.tell({ type: 'not-leading' })
      return caller.place ? undefined : this.#join(caller, id, claim)
    }
    const meeting = running ?? this.#open(caller, id, { ...claim, charter: newest }, now)
    if (!meeting) return
    this.#porch.remove(caller)
    meeting.claim(caller, claim)
    for (const [early] of this.#porch.waitingFor(id)) {
      this.#porch.remove(early)
      meeting.join(early)
    }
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
    const { limits, token, date } = this.#options
    const { charter, key, permit = new Uint8Array(), evenIfEnded } = claim
    if (this.draining) return caller.close('shutdown')
    const reopens = evenIfEnded && equalBytes(key, charter.meetingKey)
    if (!reopens && this.#endings.has(id, charter.version)) return caller.close('ended')
    if (token !== undefined && !equalBytes(permit, permitFor(token, meetingIdOf(charter.meetingKey))))
      return caller.close('token')
    if (this.#meetings.size >= limits.meetings) return caller.refuse('meetings')
    if (this.load && this.load.peopleFor(charter.settings, 1) < 2) return caller.refuseForLoad()
    const share = this.#addresses.openMeeting(caller.client.network)
    if (!share) return caller.refuse('meetingsPerAddress')

    const onClose = (ended: boolean): void => {
      share.giveBack()
      this.#meetings.delete(id)
      if (ended) this.#endings.add(id, meeting.charter.version, this.#now)
    }
    // Its people come back by themselves, as after a restart.
    const evaluator = this.#options.createEvaluator(charter.settings, () => meeting.close('shutdown'))
    const shared = { limits, date, stats: this.stats, sharedBudgets: [share.masks, this.#masks] }
    const meeting: Meeting = new Meeting({ ...shared, load: this.load, charter, evaluator, onClose }, now)
    this.#meetings.set(id, meeting)
    this.#endings.delete(id)
    return meeting
  }
}
