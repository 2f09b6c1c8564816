import { bytesToHex, equalBytes } from '@noble/curves/utils.js'
import { suiteOf } from '@sotto/he-wasm'
import {
  type Charter,
  DEFAULT_SETTINGS,
  type EntryMessage,
  isCharterOf,
  isValidTicket,
  leadTranscript,
  type LimitName,
  mayLead,
  meetingIdOf,
  type OfType,
  permitFor,
  type Settings,
  verify,
} from '@sotto/protocol'
import type { Lease } from '../cluster/messages.ts'
import type { MessageDrop } from '../common/server-stats.ts'
import type { Claim } from '../meeting/leader-arbiter.ts'
import { type Meeting, sameSettings } from '../meeting/meeting.ts'
import type { SeatConnection } from '../meeting/seat-table.ts'
import type { ClientConnection } from './client-connection.ts'
import type { MeetingRegistry, MeetingRegistryOptions } from './meeting-registry.ts'
import { PendingJoins } from './pending-joins.ts'
import { ProbeResponder } from './probe-responder.ts'

type JoinRequest = Omit<OfType<EntryMessage, 'join'>, 'type' | 'meeting'>

/** A member's previous connection may not have timed out yet. */
const USES_PER_TICKET = 2

interface JoinRouterOptions extends Pick<MeetingRegistryOptions, 'limits' | 'date' | 'load' | 'cluster'> {
  token?: string
  isDraining(): boolean
}

/** Decides whether a client joins a meeting, opens it, waits for it to open, or goes to another node. */
export class JoinRouter {
  readonly pending = new PendingJoins()
  readonly #meetings: MeetingRegistry
  readonly #options: JoinRouterOptions
  /** The ID of the verified ticket under which a connection waits. */
  readonly #tickets = new WeakMap<SeatConnection, string>()
  readonly #probing = new Set<ClientConnection>()

  constructor(meetings: MeetingRegistry, options: JoinRouterOptions) {
    this.#meetings = meetings
    this.#options = options
  }

  handle(client: ClientConnection, message: EntryMessage, now: number): MessageDrop | void {
    if (message.type === 'lead') return this.#lead(client, message, now)
    if (client.joined) return 'forbidden'
    if (message.type === 'probe') return this.#probe(client, message.settings)
    const id = bytesToHex(message.meeting)
    if (message.type === 'presence-request') return this.#sendPresence(client, id)
    if (message.charter && !isCharterOf(message.meeting, message.charter)) return client.close('not-the-host')
    if (!this.#redirect(client, id)) this.#join(client, id, message, now)
  }

  /** Remembers a meeting that has ended on another node, or seats those who wait for one that has opened. */
  onLease(id: string, { leader, notice }: Lease, now: number): void {
    const { running, ended } = this.#meetings
    if (leader.presence === 'ended') {
      if (notice && !running.has(id) && !ended.noticeOf(id))
        ended.add(id, leader.charter.version, notice, now)
    } else if (this.#options.cluster!.runningElsewhere(id)) {
      ended.delete(id)
      for (const [client, charter] of new Map(this.pending.waitingFor(id)))
        this.#join(client, id, { charter }, now)
    }
  }

  forget(client: ClientConnection): void {
    this.pending.remove(client)
    this.#probing.delete(client)
  }

  #sendPresence(client: ClientConnection, id: string): void {
    const { running, ended } = this.#meetings
    const leader = running.get(id)?.arbiter ?? this.#options.cluster?.runningElsewhere(id)?.leader
    const notice = leader ? undefined : ended.noticeOf(id)
    const presence = leader?.presence ?? (notice ? 'ended' : 'no-meeting')
    client.send({ type: 'presence', presence, term: 0, settings: leader?.charter.settings, notice })
  }

  /** A probe never takes a seat, so the `entrySeconds` limit ends it. */
  #probe(client: ClientConnection, settings: Settings): void {
    if (this.#probing.size >= this.#options.limits.probes) return client.refuse('probes')
    this.pending.remove(client)
    this.#probing.add(client)
    client.probe = new ProbeResponder(settings)
  }

  /** The caller has verified the request's charter. */
  #join(client: ClientConnection, id: string, request: JoinRequest, now: number): void {
    const { charter, evenIfEnded, ticket, seatToken } = request
    const { running, ended } = this.#meetings
    this.pending.remove(client)
    const notice = evenIfEnded ? undefined : ended.noticeOf(id, charter?.version)
    if (notice) return client.close('ended', { notice })
    const lease = running.has(id) ? undefined : this.#options.cluster?.runningElsewhere(id)
    const meeting = lease ? this.#openFromLease(client, id, lease, now) : running.get(id)
    if (lease && !meeting) return
    if (charter) meeting?.updateCharter(charter)
    if (seatToken && meeting?.rejoin(client, seatToken)) return

    const newest = meeting?.charter ?? charter
    if (ticket && newest && isValidTicket(ticket, newest, this.#options.date()))
      this.#tickets.set(client, bytesToHex(ticket.id))
    const waiting = meeting
      ? meeting.seats.all.filter(({ admitted }) => !admitted).map(({ connection }) => connection)
      : [...this.pending.waitingFor(id).keys()]
    const exceeded = this.#waitingLimit(client, waiting)
    if (exceeded) return client.refuse(exceeded)
    if (meeting) return void meeting.join(client)
    this.pending.add(id, client, charter)
    client.send({ type: 'presence', presence: 'no-meeting', term: 0 })
  }

  /** Former members show a ticket and are counted apart, so neither strangers nor one ticket can crowd them out. */
  #waitingLimit(client: ClientConnection, waiting: readonly SeatConnection[]): LimitName | undefined {
    const { limits } = this.#options
    const ticket = this.#tickets.get(client)
    const strangers = waiting.filter((other) => !this.#tickets.has(other))
    const uses = waiting.filter((other) => this.#tickets.get(other) === ticket).length
    if (ticket && uses < USES_PER_TICKET && waiting.length - strangers.length < limits.people)
      return undefined
    this.#tickets.delete(client)
    if (strangers.length >= limits.waiting) return 'waiting'
    const neighbours = strangers.filter(({ transport }) => transport.network === client.transport.network)
    return neighbours.length >= limits.waitingPerAddress ? 'waitingPerAddress' : undefined
  }

  #lead(client: ClientConnection, claim: Claim, now: number): MessageDrop | void {
    const { charter, key, session, signature } = claim
    const meetingId = meetingIdOf(charter.meetingKey)
    const signed = leadTranscript(client.challenge, meetingId, session)
    if (!verify(signature, signed, key) || !isCharterOf(meetingId, charter))
      return client.close('not-the-host')

    const id = bytesToHex(meetingId)
    const running = this.#meetings.running.get(id)
    if (client.joined && client.joined.meeting !== running) return 'forbidden'
    if (!client.joined && this.#redirect(client, id, true)) return
    const lease = running ? undefined : this.#options.cluster?.runningElsewhere(id)
    const known = running?.charter ?? lease?.leader.charter
    if (known && !sameSettings(known.settings, charter.settings)) return client.close('other-settings')
    running?.updateCharter(charter)

    // Members who are waiting may know of a revocation that the claimant has left out.
    const others = [known, ...this.pending.waitingFor(id).values()]
    const newest = running?.charter ?? others.reduce(newerOf, charter)
    if (newest.version > charter.version) client.send({ type: 'charter', charter: newest })
    if (!mayLead(newest, key, this.#options.date())) {
      client.send({ type: 'not-leading' })
      return client.joined ? undefined : this.#join(client, id, claim, now)
    }
    const meeting =
      running ??
      (lease
        ? this.#openFromLease(client, id, lease, now)
        : this.#open(client, id, { ...claim, charter: newest }, now))
    if (!meeting) return
    meeting.updateCharter(newest)
    this.pending.remove(client)
    meeting.claim(client, claim)
    for (const [early] of this.pending.waitingFor(id)) {
      this.pending.remove(early)
      meeting.join(early)
    }
  }

  /** If this node is draining or full and another has room, closes the client, so that it tries another. */
  #redirect(client: ClientConnection, id: string, leads = false): boolean {
    const { cluster, load } = this.#options
    if (!cluster?.roomElsewhere) return false
    const settings = this.#meetings.running.get(id)?.settings ?? DEFAULT_SETTINGS
    const draining = this.#options.isDraining()
    const full = !leads && suiteOf(settings).divisible && load?.roomFor(settings) === 0
    if (draining) client.close('shutdown')
    else if (full) client.refuseForLoad()
    return draining || full
  }

  /** Opens a meeting that other nodes run. If its suite cannot span nodes, sends the client to its node. */
  #openFromLease(client: ClientConnection, id: string, lease: Lease, now: number): Meeting | void {
    const { charter } = lease.leader
    if (suiteOf(charter.settings).divisible) return this.#meetings.open(client, id, charter, now, lease)
    const urls = this.#options.cluster!.liveNodes.othersIn(id).map(({ url }) => url)
    client.send({ type: 'nodes', urls: urls.slice(0, 1), cutOff: false })
    client.close('shutdown')
  }

  #open(client: ClientConnection, id: string, claim: Claim, now: number): Meeting | void {
    const { token, load } = this.#options
    const { charter, key, permit = new Uint8Array(), evenIfEnded } = claim
    if (this.#options.isDraining()) return client.close('shutdown')
    const reopens = evenIfEnded && equalBytes(key, charter.meetingKey)
    const notice = reopens ? undefined : this.#meetings.ended.noticeOf(id, charter.version)
    if (notice) return client.close('ended', { notice })
    if (token !== undefined && !equalBytes(permit, permitFor(token, meetingIdOf(charter.meetingKey))))
      return client.close('token')
    if (load && load.roomFor(charter.settings) < 2) return client.refuseForLoad()
    return this.#meetings.open(client, id, charter, now)
  }
}

const newerOf = (first: Charter, other: Charter | undefined): Charter =>
  other && other.version > first.version ? other : first
