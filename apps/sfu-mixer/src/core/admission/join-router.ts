import { bytesToHex, equalBytes } from '@noble/curves/utils.js'
import { suiteOf } from '@sotto/he-wasm'
import {
  type Charter,
  DEFAULT_SETTINGS,
  type EntryMessage,
  isCharterOf,
  isValidTicket,
  type LimitName,
  leadTranscript,
  mayLead,
  meetingIdOf,
  type OfType,
  pack,
  permitFor,
  type ServerLimits,
  type Settings,
  verify,
} from '@sotto/protocol'
import type { ClientConnection } from './client-connection.ts'
import type { Claim } from '../meeting/leader-slot.ts'
import type { ClusterNode } from '../cluster/cluster-node.ts'
import type { Lease } from '../cluster/messages.ts'
import { EndedMeetings } from './ended-meetings.ts'
import type { LoadEstimator } from './load-estimator.ts'
import type { Meeting } from '../meeting/meeting.ts'
import { PendingJoins } from './pending-joins.ts'
import { ProbeResponder } from './probe-responder.ts'
import type { MessageDrop } from '../common/server-stats.ts'

/** A member's last connection may not have timed out yet. */
const USES_PER_TICKET = 2

/** The server that callers come to. */
export interface House {
  readonly load: LoadEstimator | undefined
  readonly cluster: ClusterNode | undefined
  readonly draining: boolean
}

export interface JoinRouterOptions {
  limits: ServerLimits
  date(): number
  token?: string
  meetings: ReadonlyMap<string, Meeting>
  /** Or sends the caller away, with the reason. */
  create(caller: ClientConnection, id: string, charter: Charter, now: number, lease?: Lease): Meeting | void
}

/** The way into a meeting. It decides whether a caller joins one, opens one, waits for one, or goes to another node. */
export class JoinRouter {
  readonly endings = new EndedMeetings()
  readonly #house: House
  readonly #options: JoinRouterOptions
  readonly #porch = new PendingJoins()
  readonly #probing = new Set<ClientConnection>()

  constructor(house: House, options: JoinRouterOptions) {
    this.#house = house
    this.#options = options
  }

  enter(caller: ClientConnection, message: EntryMessage, now: number): MessageDrop | void {
    if (message.type === 'lead') return this.#lead(caller, message, now)
    if (caller.place) return 'forbidden'
    if (message.type === 'probe') return this.#probe(caller, message.settings)
    const id = bytesToHex(message.meeting)
    if (message.type === 'presence-request') {
      const chair = this.#options.meetings.get(id)?.chair ?? this.#house.cluster?.running(id)?.chair
      const notice = chair ? undefined : this.endings.noticeOf(id)
      const presence = chair?.presence ?? (notice ? 'ended' : 'no-meeting')
      return caller.send({ type: 'presence', presence, term: 0, settings: chair?.charter.settings, notice })
    }
    if (message.charter && !isCharterOf(message.meeting, message.charter)) return caller.close('not-the-host')
    if (!this.#sendsOn(caller, id)) this.#join(caller, id, message, now)
  }

  followLease(id: string, { chair, notice }: Lease, now: number): void {
    if (chair.presence === 'ended') {
      if (notice && !this.#options.meetings.has(id) && !this.endings.noticeOf(id))
        this.endings.add(id, chair.charter.version, notice, now)
    } else if (this.#house.cluster!.running(id)) {
      this.endings.delete(id)
      for (const [caller, charter] of new Map(this.#porch.waitingFor(id)))
        this.#join(caller, id, { charter }, now)
    }
  }

  /** Whether the caller is waiting for a meeting that is not open. */
  keeps(caller: ClientConnection): boolean {
    return this.#porch.has(caller)
  }

  forget(caller: ClientConnection): void {
    this.#porch.remove(caller)
    this.#probing.delete(caller)
  }

  sweep(now: number): void {
    this.endings.sweep(now)
    this.#porch.beat()
  }

  /** It never takes a seat, so `entrySeconds` ends it. */
  #probe(caller: ClientConnection, settings: Settings): void {
    if (this.#probing.size >= this.#options.limits.probes) return caller.refuse('probes')
    this.#porch.remove(caller)
    this.#probing.add(caller)
    caller.probe = new ProbeResponder(settings)
  }

  /** The charter has been checked. */
  #join(
    caller: ClientConnection,
    id: string,
    { charter, evenIfEnded, ticket, seatToken }: Omit<OfType<EntryMessage, 'join'>, 'type' | 'meeting'>,
    now: number,
  ): void {
    this.#porch.remove(caller)
    const notice = evenIfEnded ? undefined : this.endings.noticeOf(id, charter?.version)
    if (notice) return caller.close('ended', { notice })
    const lease = this.#options.meetings.has(id) ? undefined : this.#house.cluster?.running(id)
    const meeting = lease ? this.#branchOut(caller, id, lease, now) : this.#options.meetings.get(id)
    if (lease && !meeting) return
    if (charter) meeting?.amend(charter)
    if (seatToken && meeting?.restore(caller, seatToken)) return
    const newest = meeting?.charter ?? charter
    if (ticket && newest && isValidTicket(ticket, newest, this.#options.date()))
      caller.ticket = bytesToHex(ticket.id)
    const passed = this.#limitOnWaiting(caller, meeting?.waiting ?? [...this.#porch.waitingFor(id).keys()])
    if (passed) return caller.refuse(passed)
    if (meeting) return void meeting.join(caller)
    this.#porch.add(id, caller, charter)
    caller.send({ type: 'presence', presence: 'no-meeting', term: 0 })
  }

  /** Strangers cannot crowd out a member who has a ticket, and one ticket cannot crowd out the others. */
  #limitOnWaiting(caller: ClientConnection, waiting: readonly ClientConnection[]): LimitName | undefined {
    const { limits } = this.#options
    const strangers = waiting.filter(({ ticket }) => !ticket)
    const uses = waiting.filter(({ ticket }) => ticket === caller.ticket).length
    if (caller.ticket && uses < USES_PER_TICKET && waiting.length - strangers.length < limits.people)
      return undefined
    caller.ticket = undefined
    if (strangers.length >= limits.waiting) return 'waiting'
    const neighbours = strangers.filter(
      ({ transport: client }) => client.network === caller.transport.network,
    )
    return neighbours.length >= limits.waitingPerAddress ? 'waitingPerAddress' : undefined
  }

  #lead(caller: ClientConnection, claim: Claim, now: number): MessageDrop | void {
    const { charter, key, session, signature } = claim
    const meetingId = meetingIdOf(charter.meetingKey)
    const signed = leadTranscript(caller.challenge, meetingId, session)
    if (!verify(signature, signed, key) || !isCharterOf(meetingId, charter))
      return caller.close('not-the-host')

    const id = bytesToHex(meetingId)
    const running = this.#options.meetings.get(id)
    if (caller.place && caller.place.meeting !== running) return 'forbidden'
    if (!caller.place && this.#sendsOn(caller, id, true)) return
    const lease = running ? undefined : this.#house.cluster?.running(id)
    const known = running?.charter ?? lease?.chair.charter
    if (known && !equalBytes(pack(known.settings), pack(charter.settings)))
      return caller.close('other-settings')
    running?.amend(charter)

    const newest =
      running?.charter ?? this.#newestCharter(id, known && known.version > charter.version ? known : charter)
    if (newest.version > charter.version) caller.send({ type: 'charter', charter: newest })
    if (!mayLead(newest, key, this.#options.date())) {
      caller.send({ type: 'not-leading' })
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
  #sendsOn(caller: ClientConnection, id: string, leads = false): boolean {
    if (!this.#house.cluster?.roomElsewhere) return false
    const settings = this.#options.meetings.get(id)?.settings ?? DEFAULT_SETTINGS
    const full = !leads && suiteOf(settings).divisible && this.#house.load?.roomFor(settings) === 0
    if (this.#house.draining) caller.close('shutdown')
    else if (full) caller.refuseForLoad()
    return this.#house.draining || full
  }

  /** Takes up a meeting that is running on other nodes, or sends the caller to where it can be joined. */
  #branchOut(caller: ClientConnection, id: string, lease: Lease, now: number): Meeting | void {
    const { charter } = lease.chair
    if (suiteOf(charter.settings).divisible) return this.#options.create(caller, id, charter, now, lease)
    caller.send({
      type: 'nodes',
      urls: this.#house
        .cluster!.membership.in(id)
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
  #open(caller: ClientConnection, id: string, claim: Claim, now: number): Meeting | void {
    const { token } = this.#options
    const { charter, key, permit = new Uint8Array(), evenIfEnded } = claim
    if (this.#house.draining) return caller.close('shutdown')
    const reopens = evenIfEnded && equalBytes(key, charter.meetingKey)
    const notice = reopens ? undefined : this.endings.noticeOf(id, charter.version)
    if (notice) return caller.close('ended', { notice })
    if (token !== undefined && !equalBytes(permit, permitFor(token, meetingIdOf(charter.meetingKey))))
      return caller.close('token')
    if (this.#house.load && this.#house.load.roomFor(charter.settings) < 2) return caller.refuseForLoad()
    return this.#options.create(caller, id, charter, now)
  }
}
