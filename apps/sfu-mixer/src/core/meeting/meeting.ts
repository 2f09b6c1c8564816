import { equalBytes } from '@noble/curves/utils.js'
import type { MeetingShape } from '@sotto/he-wasm'
import type { QueriedMethod } from '@sotto/he-wasm/mixer/lines'
import {
  type Charter,
  type ClientMessage,
  type CloseReason,
  type EndNotice,
  type EntryMessage,
  isCharterOf,
  isLineFrame,
  type LeaderMessage,
  meetingIdOf,
  pack,
  type Presence,
  type RecordedEvent,
  type ServerMessage,
  type Settings,
} from '@sotto/protocol'
import type { ClientConnection } from '../admission/client-connection.ts'
import { LeaderSlot, type Claim } from './leader-slot.ts'
import type { FrameBytes } from '../common/client-transport.ts'
import type { MeetingShard } from '../cluster/meeting-shard.ts'
import type { ClusterNode } from '../cluster/cluster-node.ts'
import type { Lease } from '../cluster/messages.ts'
import type { Site } from '../cluster/site.ts'
import { frameBytesOf } from '../common/frame-bytes.ts'
import { HeldSeats } from './held-seats.ts'
import { EventLog } from './event-log.ts'
import type { PirEngine } from '../features/lines/pir-engine.ts'
import { type LineMessage, PirServer } from '../features/lines/pir-server.ts'
import type { LoadEstimator } from '../admission/load-estimator.ts'
import { HeartbeatScheduler } from './heartbeat-scheduler.ts'
import { LeaderCommands, SNAPSHOTS_PER_CUE } from './leader-commands.ts'
import { PollRelay } from '../features/polls/poll-relay.ts'
import { type Seat, SeatTable, tell } from './seat-table.ts'
import { MixPipeline, type MixPipelineOptions } from '../mixing/mix-pipeline.ts'
import type { MessageDrop } from '../common/server-stats.ts'

export interface MeetingOptions extends Omit<
  MixPipelineOptions,
  'settings' | 'canCarry' | 'speakersElsewhere' | 'tradeFor' | 'sendToLeader' | 'record'
> {
  charter: Charter
  date(): number
  load: LoadEstimator | undefined
  /** Without this, the server offers no private lines. */
  hireClerk: ((method: QueriedMethod) => PirEngine) | undefined
  /** With `lease`, the meeting is running on other nodes already. */
  cluster?: { of: ClusterNode; id: string; lease: Lease | undefined }
  /** Called once, when the last seat is empty. */
  onClose(notice: EndNotice | undefined): void
}

/** Who is connected to one meeting. It relays sealed messages, and keeps their beat. */
export class Meeting implements Site {
  readonly settings: Settings
  readonly frameBytes: FrameBytes
  readonly sound: MixPipeline
  readonly lines: PirServer
  readonly polls: PollRelay
  readonly chair: LeaderSlot
  readonly seats: SeatTable
  readonly #options: MeetingOptions
  readonly #orders: LeaderCommands
  readonly #branch: MeetingShard | undefined
  readonly #journal = new EventLog()
  readonly #metronome: HeartbeatScheduler
  readonly #held: HeldSeats
  #announced = ''
  #endNotice: EndNotice | undefined

  constructor(options: MeetingOptions, now: number) {
    this.settings = options.charter.settings
    this.frameBytes = frameBytesOf(this.settings)
    this.#options = options
    const { cluster } = options
    const date = options.date()
    const origin = cluster?.lease?.origin ?? date
    let dealt = 0
    this.chair = new LeaderSlot(options.charter)
    this.seats = new SeatTable(() => cluster?.of.dealSeat() ?? ++dealt)
    this.sound = new MixPipeline(
      {
        ...options,
        settings: this.settings,
        canCarry: (roomSlots) => this.#canBecome({ roomSlots }),
        speakersElsewhere: () => this.elsewhere.speakers,
        tradeFor: (tick, closedAt) => this.#branch?.tradeFor(tick, closedAt),
        sendToLeader: (message) => tell(this.chair.seat, message),
        record: (event) => {
          this.#journal.add(event)
          this.#branch?.changed()
        },
      },
      now,
      now + origin - date,
    )
    this.#held = new HeldSeats(this.sound)
    this.lines = new PirServer({
      stats: options.stats,
      origin: () => this.sound.mixer.origin,
      hireClerk: (method) => options.hireClerk!(method),
      tellOtherNodes: cluster && ((news) => this.#branch!.tellOtherNodes(news)),
    })
    this.polls = new PollRelay(this, {
      budgets: options.sharedBudgets,
      tellOtherNodes: (ballot) => this.#branch?.tellOtherNodes(ballot),
    })
    this.#orders = new LeaderCommands(this, {
      people: options.limits.people,
      elsewhere: () => this.elsewhere,
      canCarry: (more) =>
        this.#canBecome({
          people: this.shape.people + more.people,
          audience: this.shape.audience! + more.audience,
        }),
      canCarryLines: (method) =>
        options.hireClerk !== undefined &&
        this.#canBecome({ lines: { method, elsewhere: this.elsewhere.people } }),
      note: (type, seat) => this.#note(type, seat),
    })
    this.#metronome = new HeartbeatScheduler(this.sound.mixer.origin, date - origin, cluster !== undefined)
    this.#branch = cluster?.of.open(cluster.id, this, origin)
    if (!cluster?.lease) return
    this.sound.epochs.follow(cluster.lease.epochs)
    this.#branch!.follow(cluster.lease, now)
  }

  get presence(): Presence {
    return this.chair.presence
  }

  get charter(): Charter {
    return this.chair.charter
  }

  get deadline(): number {
    return Math.min(
      this.sound.mixer.deadline,
      this.lines.deadline,
      this.#metronome.deadline,
      this.#branch?.deadline ?? Infinity,
    )
  }

  get shape(): MeetingShape {
    const { roomSlots, mixer } = this.sound
    return {
      settings: this.settings,
      roomSlots,
      people: this.seats.admitted.length,
      audience: mixer.audience.size,
      trades: this.elsewhere.people > 0,
      lines: this.lines.wanted && { ...this.lines.wanted, elsewhere: this.elsewhere.people },
    }
  }

  get waiting(): ClientConnection[] {
    return this.seats.all.filter(({ admitted }) => !admitted).map(({ caller }) => caller)
  }

  /** While nobody leads, gives a member the seat that they had. False if there is no such seat. */
  restore(caller: ClientConnection, token: Uint8Array): boolean {
    if (this.presence !== 'host-away') return false
    // The client may know before the server that its last connection is dead. Closing the only one would close the meeting.
    if (this.seats.size > 1) this.seats.all.find((seat) => equalBytes(seat.token, token))?.caller.close()
    const number = this.#held.take(token)
    if (number === undefined) return false
    const seat = this.join(caller, number)
    if (this.#orders.lastSnapshot) tell(seat, this.#orders.lastSnapshot)
    return true
  }

  join(caller: ClientConnection, heldSeat?: number): Seat {
    const seat = this.#seat(caller, heldSeat)
    tell(seat, { type: 'presence', presence: this.presence, term: this.chair.term })
    this.tellLeader({ type: 'member-arrived', seat: seat.number })
    return seat
  }

  /** For a caller who has proved a key that the charter allows. */
  claim(caller: ClientConnection, claim: Claim): void {
    const chair = this.chair
    // Seated first, so that a meeting which this node opened just for it closes again.
    if (chair.isSuperseded(claim)) return (caller.place?.seat ?? this.#seat(caller)).caller.close('replaced')
    const granted = chair.grants(claim) && (this.#branch?.allows(claim) ?? true)
    if (!granted) caller.send({ type: 'not-leading' })
    const seat = caller.place?.seat ?? (granted ? this.#seat(caller) : this.join(caller))
    seat.host = chair.isHost(claim.key)
    if (!granted) return

    const previous = chair.seat === seat ? undefined : chair.seat
    chair.seat = undefined
    if (chair.isHeldBy(claim.key)) previous?.caller.close('replaced')
    else tell(previous, { type: 'not-leading' })
    this.#branch?.takeChair()
    const { lastEra } = chair
    const resumed = chair.take(seat, claim)
    seat.hasLed = true
    this.seats.voidGreetings()
    this.#note('leads', seat)
    tell(seat, {
      type: 'leading',
      resumed,
      term: chair.term,
      lastEra,
      lastEpoch: this.sound.epochs.newest?.number ?? 0,
      seats: this.seats.all.map(({ number, admitted }) => ({ seat: number, admitted })),
    })
    this.#announced = ''
    this.announcePresence()
  }

  hasSettings(settings: Settings): boolean {
    return equalBytes(pack(settings), pack(this.settings))
  }

  /** Takes a charter whose signature has been checked. */
  amend(charter: Charter): void {
    if (charter.version <= this.charter.version || !this.hasSettings(charter.settings)) return
    this.chair.charter = charter
    this.seats.tellAdmitted({ type: 'charter', charter })
    this.#branch?.amended()
    this.#checkChair()
  }

  receive(seat: Seat, message: Exclude<ClientMessage, EntryMessage>): MessageDrop | void {
    const leader = this.chair.seat
    const { mixer } = this.sound
    switch (message.type) {
      case 'knock':
        return this.#relayKnock(seat, message.body)
      case 'handover':
        if (!seat.owesHandover) return 'forbidden'
        seat.owesHandover = false
        return this.tellLeader({ ...message, type: 'member-handover', seat: seat.number })
      case 'status':
        if (!seat.admitted) return 'forbidden'
        seat.statuses++
        return this.tellLeader({ type: 'member-status', seat: seat.number, body: message.body })
      case 'media-offer':
        if (!seat.admitted) return 'forbidden'
        seat.hasMedia = true
        if (!mixer.has(seat.number) && !this.settings.switchboard)
          mixer.connect(seat.number, (frame) => seat.caller.transport.sendFrame(frame))
        return seat.caller.transport.openMedia(message.lane, message.fingerprint, this.frameBytes)
      case 'extra-lanes-close':
        return seat.caller.transport.useOneLane()
      case 'line-subscribe':
      case 'line-dial':
      case 'line-query':
        return seat.admitted ? this.#takeForLines(seat, message) : 'forbidden'
      case 'poll-reply':
      case 'ballot':
      case 'ballot-request':
        return this.polls.receive(seat, message)
      case 'record-request':
        if (!seat.admitted || seat.sawRecord) return 'forbidden'
        seat.sawRecord = true
        return tell(seat, {
          type: 'record',
          record: this.#journal.show(seat, this),
        })
      case 'charter':
        if (!isCharterOf(meetingIdOf(this.charter.meetingKey), message.charter)) return 'forbidden'
        return this.amend(message.charter)
      default:
        if (seat !== leader) return 'forbidden'
        this.chair.answered()
        return this.#branch ? this.#branch.obey(message) : this.obey(message)
    }
  }

  obey(message: LeaderMessage, owner = 0): MessageDrop | void {
    return this.#orders.obey(message, owner)
  }

  tellLeader(message: ServerMessage): void {
    if (this.chair.seat) tell(this.chair.seat, message)
    else this.#branch?.tellLeader(message)
  }

  receiveFrame(seat: Seat, bytes: Uint8Array, now: number, damaged: boolean): void {
    if (isLineFrame(bytes)) this.lines.receiveFrame(seat.number, bytes, now, damaged)
    else this.sound.mixer.receive(seat.number, bytes, now, damaged)
  }

  loseMedia(seat: Seat): void {
    if (!seat.hasMedia) return
    seat.hasMedia = false
    this.sound.mixer.remove(seat.number)
    tell(seat, { type: 'media-lost' })
  }

  advance(now: number): void {
    this.sound.mixer.advance(now)
    this.lines.advance(now)
    this.#branch?.advance(now)
    const due = this.#metronome.advance(now)
    if (due === 'heartbeat') this.#beat()
    if (due === 'snapshot-request') this.#cue()
  }

  /** Called by the seat's caller, once, as it closes. */
  leave(seat: Seat, dismissed: boolean): void {
    this.seats.delete(seat)
    this.#note('left', seat)
    if (seat.admitted && !dismissed && this.presence === 'host-away')
      this.#held.hold(seat, this.#options.date())
    else this.sound.remove(seat.number)
    this.lines.remove(seat.number)
    if (seat === this.chair.seat) {
      this.chair.seat = undefined
      this.announcePresence()
    }
    this.tellLeader({ type: 'member-left', seat: seat.number })
    if (this.seats.size > 0) return
    this.#held.release()
    this.sound.close()
    this.lines.turnOff()
    this.polls.dropBox()
    this.#options.onClose(this.#endNotice)
  }

  close(reason?: CloseReason, notice?: EndNotice): void {
    this.#endNotice = notice
    this.chair.seat = undefined
    for (const { caller } of this.seats.all) caller.close(reason, { notice })
  }

  get elsewhere(): MeetingShard['elsewhere'] {
    return this.#branch?.elsewhere ?? { people: 0, speakers: 0 }
  }

  #cue(): void {
    const { mixer, epochs } = this.sound
    this.#orders.snapshotsLeft = SNAPSHOTS_PER_CUE
    this.polls.cued()
    this.#checkChair()
    this.#held.release(this.#options.date())
    if (this.#branch?.gathering) return
    this.chair.cued()
    tell(this.chair.seat, { type: 'snapshot-request', tick: mixer.tick, epoch: epochs.current?.number ?? 0 })
  }

  #beat(): void {
    const { audience } = this.sound.mixer
    const people = this.seats.admitted.length + this.elsewhere.people
    const speakers = this.seats.admitted.length - audience.size + this.elsewhere.speakers
    for (const seat of this.seats.all) {
      const due = audience.has(seat.number)
        ? this.#metronome.isTurnOf(seat.number, 'audience', people - speakers)
        : this.#metronome.isTurnOf(seat.number, 'speakers', speakers)
      seat.sawRecord = false
      tell(seat, { type: 'heartbeat', quiet: !due || undefined })
    }
  }

  #seat(caller: ClientConnection, heldSeat?: number): Seat {
    const seat = this.seats.add(caller, heldSeat)
    seat.admitted = heldSeat !== undefined
    caller.place = { meeting: this, seat }
    this.#note('connected', seat)
    tell(seat, { type: 'seated', seat: seat.number, token: seat.token, restored: seat.admitted || undefined })
    return seat
  }

  /** A leader would take the answer to an earlier greeting for a wrong link. */
  #relayKnock(seat: Seat, body: Uint8Array): void {
    if (seat.staleKnocks > 0) {
      seat.staleKnocks--
      return
    }
    seat.greeted = false
    this.tellLeader({ type: 'member-knock', seat: seat.number, body })
  }

  #takeForLines(seat: Seat, message: LineMessage): MessageDrop | void {
    const reason = this.lines.receive(seat, message)
    if (!reason) return
    tell(seat, { type: 'line-refused', reason })
    return reason === 'turn' ? 'forbidden' : 'malformed'
  }

  #canBecome(change: Partial<MeetingShape>): boolean {
    const { shape } = this
    return this.#options.load?.fits({ ...shape, ...change }, shape) ?? true
  }

  #checkChair(): void {
    const chair = this.chair
    if (chair.hasLapsed(this.#options.date())) {
      tell(chair.seat, { type: 'not-leading' })
      chair.seat = undefined
    }
    this.announcePresence()
  }

  /** If it has changed. */
  announcePresence(): void {
    const { presence, term } = this.chair
    if (presence !== 'host-away') this.#held.release()
    if (`${presence} ${term}` === this.#announced) return
    this.#announced = `${presence} ${term}`
    this.#branch?.changed()
    for (const seat of this.seats.all) tell(seat, { type: 'presence', presence, term })
  }

  #note(type: Extract<RecordedEvent, { seat: number }>['type'], seat: Seat): void {
    this.#journal.add({ type, tick: this.sound.mixer.tick, seat: seat.number })
    this.#branch?.changed()
  }
}
