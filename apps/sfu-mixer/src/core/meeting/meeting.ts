import { equalBytes } from '@noble/curves/utils.js'
import type { MeetingShape } from '@sotto/he-wasm'
import {
  type Charter,
  type ClientMessage,
  type CloseReason,
  type EndNotice,
  isLeaderMessage,
  LIMITS,
  pack,
  RECORD_BOUNDS,
  type RecordedEvent,
  type ServerLimits,
  type ServerMessage,
  type Settings,
} from '@sotto/protocol'
import { type FrameBytes, frameBytesOf } from '../common/client-transport.ts'
import type { MemoryBudget } from '../common/memory-budget.ts'
import type { MessageDrop, ServerStats } from '../common/server-stats.ts'
import { MixController, type MixResources } from '../mixing/mix-controller.ts'
import type { ClusterPort, Headcount } from './cluster-port.ts'
import type { Feature, MeetingFeature } from './feature.ts'
import { HeartbeatScheduler } from './heartbeat-scheduler.ts'
import { HeldSeats } from './held-seats.ts'
import { LeaderChanges } from './leader-changes.ts'
import { LeaderCommandHandler } from './leader-command-handler.ts'
import { type Claim, LeaderArbiter } from './leader-arbiter.ts'
import type { MeetingContext, SeatEvent } from './meeting-context.ts'
import { handleMemberMessage } from './member-messages.ts'
import { broadcast, type Seat, type SeatConnection, SeatTable } from './seat-table.ts'

export interface MeetingOptions extends MixResources {
  charter: Charter
  features?: readonly Feature[]
  fileBudgets: readonly MemoryBudget[]
  date(): number
  /** The date of tick 0, if the meeting is already running on other nodes. */
  originDate: number | undefined
  fits(wanted: MeetingShape, present: MeetingShape): boolean
  roomFor(roomSlots: number): number
  /** Called once, when the last seat has left. */
  onClose(notice: EndNotice | undefined): void
}

/** A connection that can join a meeting. The meeting sets `joined` when it assigns a seat. */
export interface JoiningConnection extends SeatConnection {
  joined: { meeting: Meeting; seat: Seat } | undefined
}

export function sameSettings(a: Settings, b: Settings): boolean {
  return equalBytes(pack(a), pack(b))
}

/** One meeting on this node. It seats connections, and passes each message and frame to its handler. */
export class Meeting implements MeetingContext {
  readonly settings: Settings
  readonly frameBytes: FrameBytes
  readonly limits: ServerLimits
  readonly stats: ServerStats
  readonly sharedBudgets: readonly MemoryBudget[]
  readonly fileBudgets: readonly MemoryBudget[]
  /** When tick 0 began, on the wall clock. */
  readonly originDate: number
  readonly seats: SeatTable
  readonly heldSeats: HeldSeats
  readonly arbiter: LeaderArbiter
  readonly leaderChanges = new LeaderChanges(this)
  readonly commands = new LeaderCommandHandler(this)
  readonly mixing: MixController
  readonly features: readonly MeetingFeature[]
  readonly events: RecordedEvent[] = []
  /** In a cluster, this is set before the first seat is taken. */
  cluster: ClusterPort | undefined
  readonly #options: MeetingOptions
  readonly #heartbeats: HeartbeatScheduler
  #endNotice: EndNotice | undefined

  constructor(options: MeetingOptions, now: number) {
    const date = options.date()
    let lastSeat = 0
    this.#options = options
    this.settings = options.charter.settings
    this.frameBytes = frameBytesOf(this.settings)
    this.limits = options.limits
    this.stats = options.stats
    this.sharedBudgets = options.sharedBudgets
    this.fileBudgets = options.fileBudgets
    this.originDate = options.originDate ?? date
    this.seats = new SeatTable(() => this.cluster?.nextSeatNumber() ?? ++lastSeat)
    this.arbiter = new LeaderArbiter(options.charter)
    this.mixing = new MixController(
      {
        ...options,
        settings: this.settings,
        canCarry: (roomSlots) => this.canCarry({ roomSlots }),
        speakersElsewhere: () => this.elsewhere.speakers,
        exchangeFor: (tick, closedAt) => this.cluster?.exchangeFor(tick, closedAt),
        sendToLeader: (message) => this.arbiter.seat?.send(message),
        record: (event) => this.#record(event),
      },
      now,
      now + this.originDate - date,
    )
    this.heldSeats = new HeldSeats(this.mixing)
    this.features = options.features?.map((feature) => feature.attach(this)) ?? []
    this.#heartbeats = new HeartbeatScheduler(this, date - this.originDate, () => this.#requestSnapshot())
  }

  get charter(): Charter {
    return this.arbiter.charter
  }

  get origin(): number {
    return this.mixing.mixer.origin
  }

  get here(): Headcount {
    const people = this.seats.admitted.length
    return { people, speakers: people - this.mixing.mixer.audience.size }
  }

  get elsewhere(): Headcount {
    return this.cluster?.elsewhere ?? { people: 0, speakers: 0 }
  }

  get shape(): MeetingShape {
    const shape: MeetingShape = {
      settings: this.settings,
      roomSlots: this.mixing.roomSlots,
      people: this.here.people,
      audience: this.mixing.mixer.audience.size,
      exchangesSums: this.elsewhere.people > 0,
    }
    for (const feature of this.features) Object.assign(shape, feature.shape)
    return shape
  }

  get deadline(): number {
    let soonest = Math.min(this.mixing.mixer.deadline, this.#heartbeats.deadline)
    for (const { deadline = Infinity } of this.features) soonest = Math.min(soonest, deadline)
    return Math.min(soonest, this.cluster?.deadline ?? Infinity)
  }

  advance(now: number): void {
    this.mixing.mixer.advance(now)
    for (const feature of this.features) feature.advance?.(now)
    this.cluster?.advance(now)
    this.#heartbeats.advance(now)
  }

  join(connection: JoiningConnection, heldNumber?: number): Seat {
    const seat = this.#addSeat(connection, heldNumber)
    seat.send({ type: 'presence', presence: this.arbiter.presence, term: this.arbiter.term })
    this.sendToLeader({ type: 'member-arrived', seat: seat.number })
    return seat
  }

  /** While nobody leads, gives a member their former seat. Returns false if no seat is held for the token. */
  rejoin(connection: JoiningConnection, token: Uint8Array): boolean {
    if (this.arbiter.presence !== 'host-away') return false
    // The old connection may not have timed out yet. Closing the last seat would close the meeting.
    if (this.seats.size > 1) this.seats.all.find((seat) => equalBytes(seat.token, token))?.connection.close()
    const held = this.heldSeats.reclaim(token)
    if (!held) return false
    const seat = this.join(connection, held.number)
    seat.lastKeys = held.lastKeys
    for (const message of [seat.lastKeys, this.commands.lastSnapshot]) if (message) seat.send(message)
    return true
  }

  /** Handles a claim to lead, from a client that has proved a key which the charter allows. */
  claim(connection: JoiningConnection, claim: Claim): void {
    if (this.arbiter.isSuperseded(claim)) {
      // It gets a seat first, so that a meeting which this node opened only for it closes again.
      if (!connection.joined) this.#addSeat(connection)
      return connection.close('replaced')
    }
    const granted = this.arbiter.grants(claim) && (this.cluster?.allowsClaim(claim) ?? true)
    if (!granted) connection.send({ type: 'not-leading' })
    const seat = connection.joined?.seat ?? (granted ? this.#addSeat(connection) : this.join(connection))
    seat.isHost = this.arbiter.isHost(claim.key)
    if (granted) this.leaderChanges.install(seat, claim)
  }

  /** Called once by the seat's connection, as it closes. */
  leave(seat: Seat, dismissed: boolean): void {
    const { arbiter } = this
    this.seats.delete(seat.number)
    this.recordSeatEvent('left', seat)
    if (seat.admitted && !dismissed && arbiter.presence === 'host-away')
      this.heldSeats.hold(seat, this.#options.date())
    else this.mixing.remove(seat.number)
    for (const feature of this.features) feature.removeSeat?.(seat.number)
    if (seat === arbiter.seat) {
      arbiter.seat = undefined
      this.leaderChanges.announcePresence()
    }
    this.sendToLeader({ type: 'member-left', seat: seat.number })
    if (this.seats.size > 0) return
    this.heldSeats.release()
    this.mixing.close()
    for (const feature of this.features) feature.close()
    this.#options.onClose(this.#endNotice)
  }

  close(reason?: CloseReason, notice?: EndNotice): void {
    this.#endNotice = notice
    this.arbiter.seat = undefined
    for (const { connection } of this.seats.all) connection.close(reason, { dismissed: true, notice })
  }

  receive(seat: Seat, message: ClientMessage): MessageDrop | void {
    if (!isLeaderMessage(message)) return handleMemberMessage(message, seat, this)
    if (seat !== this.arbiter.seat) return 'forbidden'
    this.arbiter.missedRequests = 0
    return this.cluster ? this.cluster.routeCommand(message) : this.commands.handle(message)
  }

  receiveFrame(seat: Seat, bytes: Uint8Array, now: number, damaged: boolean): void {
    for (const feature of this.features) if (feature.receiveFrame?.(seat.number, bytes, now, damaged)) return
    this.mixing.mixer.receiveFrame(seat.number, bytes, now, damaged)
  }

  loseMedia(seat: Seat): void {
    if (!seat.hasMedia) return
    seat.hasMedia = false
    this.mixing.mixer.remove(seat.number)
    seat.send({ type: 'media-lost' })
  }

  updateCharter(charter: Charter): void {
    if (charter.version <= this.charter.version || !sameSettings(charter.settings, this.settings)) return
    this.arbiter.charter = charter
    broadcast(this.seats.admitted, { type: 'charter', charter })
    this.cluster?.charterChanged()
    this.leaderChanges.check(this.#options.date())
  }

  sendToLeader(message: ServerMessage): void {
    if (this.arbiter.seat) this.arbiter.seat.send(message)
    else this.cluster?.sendToLeader(message)
  }

  canCarry(change: Partial<MeetingShape>): boolean {
    const { shape } = this
    return this.#options.fits({ ...shape, ...change }, shape)
  }

  recordSeatEvent(type: SeatEvent, seat: Seat): void {
    this.#record({ type, tick: this.mixing.mixer.tick, seat: seat.number })
  }

  #record(event: RecordedEvent): void {
    if (this.events.push(event) > RECORD_BOUNDS.events) this.events.shift()
    this.cluster?.stateChanged()
  }

  #addSeat(connection: JoiningConnection, heldNumber?: number): Seat {
    const seat = this.seats.add(connection, heldNumber)
    seat.admitted = heldNumber !== undefined
    connection.joined = { meeting: this, seat }
    this.recordSeatEvent('connected', seat)
    seat.send({ type: 'seated', seat: seat.number, token: seat.token, restored: seat.admitted || undefined })
    return seat
  }

  #requestSnapshot(): void {
    const { mixer, epochs } = this.mixing
    this.commands.onSnapshotRequest()
    for (const feature of this.features) feature.onSnapshotRequest?.()
    this.leaderChanges.check(this.#options.date())
    this.heldSeats.release(this.#options.date())
    if (this.cluster?.awaitingFollowers) return
    this.arbiter.missedRequests++
    this.arbiter.seat?.send({
      type: 'snapshot-request',
      tick: mixer.tick,
      epoch: epochs.current?.number ?? 0,
      mostPeople: this.#mostPeople,
    })
  }

  /** Far from the limit it is withheld, since it would tell any host how many are in other meetings. */
  get #mostPeople(): number | undefined {
    const { here, elsewhere, limits, seats, mixing } = this
    const people = here.people + elsewhere.people
    // In a cluster, a full node sends newcomers to another.
    const room = this.cluster ? Infinity : this.#options.roomFor(mixing.roomSlots)
    const places = Math.max(0, Math.min(room, limits.people - people))
    return places <= seats.size - here.people + LIMITS.fewPlaces ? people + places : undefined
  }
}
