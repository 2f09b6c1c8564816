import type { Shape } from '@sotto/he-wasm/cost'
import {
  BEAT_MS,
  type Charter,
  type ClientMessage,
  type CloseReason,
  type EntryMessage,
  isCharterOf,
  type LeaderMessage,
  meetingIdOf,
  type Presence,
  type RecordedEvent,
  type Settings,
} from '@sotto/protocol'
import type { Caller } from './caller.ts'
import { Chair, type Claim } from './chair.ts'
import type { FrameBytes } from './client.ts'
import { frameBytesOf } from './frame-bytes.ts'
import { Journal } from './journal.ts'
import type { Load } from './load.ts'
import { type Seat, Seats, tell } from './seats.ts'
import { Sound, type SoundOptions } from './sound.ts'
import type { MessageDrop } from './stats.ts'

/** Each goes out to everyone. A leader sends one for the cue, and one for each removal. */
const SNAPSHOTS_PER_CUE = 16

export interface MeetingOptions extends Omit<
  SoundOptions,
  'settings' | 'canCarry' | 'tellLeader' | 'record'
> {
  charter: Charter
  date(): number
  load: Load | undefined
  /** Called once, when the last seat is empty. */
  onClose(ended: boolean): void
}

/** Who is connected to one meeting. It relays sealed messages, and keeps their beat. */
export class Meeting {
  readonly settings: Settings
  readonly frameBytes: FrameBytes
  readonly #options: MeetingOptions
  readonly #sound: Sound
  readonly #chair: Chair
  readonly #seats = new Seats()
  readonly #journal = new Journal()
  #announced = ''
  #halfBeats = 0
  #nextHalfBeat: number
  #snapshots = 0
  #closing: CloseReason | undefined

  constructor(options: MeetingOptions, now: number) {
    this.settings = options.charter.settings
    this.frameBytes = frameBytesOf(this.settings)
    this.#options = options
    this.#chair = new Chair(options.charter)
    this.#sound = new Sound(
      {
        ...options,
        settings: this.settings,
        canCarry: (roomSlots) => this.#canCarry(0, roomSlots),
        tellLeader: (message) => tell(this.#chair.seat, message),
        record: (event) => this.#journal.add(event),
      },
      now,
    )
    this.#nextHalfBeat = now + BEAT_MS / 2
  }

  get presence(): Presence {
    return this.#chair.presence
  }

  get charter(): Charter {
    return this.#chair.charter
  }

  get deadline(): number {
    return Math.min(this.#sound.mixer.deadline, this.#nextHalfBeat)
  }

  get shape(): Shape {
    return { settings: this.settings, roomSlots: this.#sound.roomSlots, people: this.#seats.admitted.length }
  }

  get waiting(): Caller[] {
    return this.#seats.all.filter(({ admitted }) => !admitted).map(({ caller }) => caller)
  }

  join(caller: Caller): Seat {
    const seat = this.#seat(caller)
    tell(seat, { type: 'presence', presence: this.presence, term: this.#chair.term })
    tell(this.#chair.seat, { type: 'arrived', seat: seat.number })
    return seat
  }

  /** For a caller who has proved a key that the charter allows. */
  claim(caller: Caller, claim: Claim): void {
    const chair = this.#chair
    const granted = chair.grants(claim)
    if (!granted) caller.tell({ type: 'not-leading' })
    const seat = caller.place?.seat ?? (granted ? this.#seat(caller) : this.join(caller))
    seat.host = chair.isHost(claim.key)
    if (!granted) return

    const previous = chair.seat === seat ? undefined : chair.seat
    chair.seat = undefined
    if (chair.isHeldBy(claim.key)) previous?.caller.close('replaced')
    else tell(previous, { type: 'not-leading' })
    const resumed = chair.take(seat, claim)
    seat.hasLed = true
    this.#seats.voidGreetings()
    this.#note('leads', seat)
    tell(seat, {
      type: 'leading',
      resumed,
      term: chair.term,
      lastEpoch: this.#sound.epochs.newest?.number ?? 0,
      seats: this.#seats.all.map(({ number, admitted }) => ({ seat: number, admitted })),
    })
    this.#announced = ''
    this.#announcePresence()
  }

  /** Takes a charter whose signature has been checked. */
  amend(charter: Charter): void {
    if (charter.version <= this.charter.version) return
    this.#chair.charter = charter
    this.#seats.tellAdmitted({ type: 'charter', charter })
    this.#checkChair()
  }

  receive(seat: Seat, message: Exclude<ClientMessage, EntryMessage>): MessageDrop | void {
    const leader = this.#chair.seat
    const { mixer } = this.#sound
    switch (message.type) {
      case 'knock':
        return this.#relayKnock(seat, message.body)
      case 'status':
        if (!seat.admitted) return 'forbidden'
        seat.statuses++
        return tell(leader, { type: 'reported', seat: seat.number, body: message.body })
      case 'media':
        if (!seat.admitted) return 'forbidden'
        if (!mixer.has(seat.number))
          mixer.connect(seat.number, (frame) => seat.caller.client.sendFrame(frame))
        return seat.caller.client.openMedia(message.lane, message.fingerprint, this.frameBytes)
      case 'one-lane':
        return seat.caller.client.useOneLane()
      case 'show-record':
        if (!seat.admitted || seat.sawRecord) return 'forbidden'
        seat.sawRecord = true
        return tell(seat, {
          type: 'record',
          record: this.#journal.show(seat, this.#seats.all, this.#chair, this.#sound),
        })
      case 'charter':
        if (!isCharterOf(meetingIdOf(this.charter.meetingKey), message.charter)) return 'forbidden'
        return this.amend(message.charter)
      default:
        if (seat !== leader) return 'forbidden'
        this.#chair.answered()
        return this.#obey(message)
    }
  }

  receiveFrame(seat: Seat, bytes: Uint8Array, now: number, damaged: boolean): void {
    this.#sound.mixer.receive(seat.number, bytes, now, damaged)
  }

  loseMedia(seat: Seat): void {
    if (!this.#sound.mixer.has(seat.number)) return
    this.#sound.mixer.remove(seat.number)
    tell(seat, { type: 'media-lost' })
  }

  advance(now: number): void {
    const { mixer, epochs } = this.#sound
    mixer.advance(now)
    if (now < this.#nextHalfBeat) return
    this.#nextHalfBeat += (BEAT_MS / 2) * (1 + Math.floor((now - this.#nextHalfBeat) / (BEAT_MS / 2)))
    if (this.#halfBeats++ % 2 === 0) {
      this.#snapshots = 0
      this.#checkChair()
      this.#chair.cued()
      return tell(this.#chair.seat, { type: 'cue', tick: mixer.tick, epoch: epochs.current?.number ?? 0 })
    }
    for (const seat of this.#seats.all) {
      seat.sawRecord = false
      tell(seat, { type: 'beat' })
    }
  }

  /** Called by the seat's caller, once, as it closes. */
  leave(seat: Seat): void {
    this.#seats.delete(seat)
    this.#note('left', seat)
    this.#sound.remove(seat.number)
    if (seat === this.#chair.seat) {
      this.#chair.seat = undefined
      this.#announcePresence()
    }
    tell(this.#chair.seat, { type: 'left', seat: seat.number })
    if (this.#seats.size > 0) return
    this.#sound.close()
    this.#options.onClose(this.#closing === 'ended')
  }

  close(reason: CloseReason): void {
    this.#closing = reason
    this.#chair.seat = undefined
    for (const { caller } of this.#seats.all) caller.close(reason)
  }

  #seat(caller: Caller): Seat {
    const seat = this.#seats.add(caller)
    caller.place = { meeting: this, seat }
    this.#note('connected', seat)
    tell(seat, { type: 'seated', seat: seat.number })
    return seat
  }

  /** A leader would take the answer to an earlier greeting for a wrong link. */
  #relayKnock(seat: Seat, body: Uint8Array): void {
    if (seat.staleKnocks > 0) {
      seat.staleKnocks--
      return
    }
    seat.greeted = false
    tell(this.#chair.seat, { type: 'knocked', seat: seat.number, body })
  }

  #obey(message: LeaderMessage): MessageDrop | void {
    const { epochs } = this.#sound
    switch (message.type) {
      case 'open-epoch':
        return epochs.open(message.epoch) ? undefined : 'epoch'
      case 'start-epoch':
        return epochs.announce(message.epoch, message.tick) ? undefined : 'epoch'
      case 'snapshot':
        if (!epochs.find(message.epoch)) return 'epoch'
        return ++this.#snapshots > SNAPSHOTS_PER_CUE ? 'forbidden' : this.#seats.tellAdmitted(message)
      case 'begin-masks':
      case 'mask-piece':
      case 'commit-masks':
        return this.#sound.receiveMasks(message)
      case 'end':
        return this.close('ended')
      default: {
        const seat = this.#seats.get(message.seat)
        return seat ? this.#obeyFor(seat, message) : 'gone'
      }
    }
  }

  #obeyFor(
    seat: Seat,
    { seat: _, ...message }: Extract<LeaderMessage, { seat: number }>,
  ): MessageDrop | void {
    switch (message.type) {
      case 'greet':
        seat.greeted = true
        return tell(seat, message)
      case 'welcome':
        return this.#admit(seat) ? tell(seat, message) : undefined
      case 'keys': {
        const epoch = this.#sound.epochs.newest
        if (message.epoch !== epoch?.number) return 'epoch'
        if (!seat.admitted) return 'forbidden'
        epoch.seats.add(seat.number)
        return tell(seat, message)
      }
      case 'dismiss':
        if (seat.host) return 'forbidden'
        this.#note('sent-away', seat)
        return seat.caller.close(message.reason)
    }
  }

  /** Or sends it away, if the meeting is full. There is always a place for whoever leads, and for the host. */
  #admit(seat: Seat): boolean {
    if (seat.admitted) return true
    const people = seat.host || seat === this.#chair.seat ? 0 : this.#seats.admitted.length
    if (people >= this.#options.limits.people) seat.caller.refuse('people', 'full')
    else if (people >= this.#sound.capacity()) seat.caller.close('full')
    else if (people > 0 && !this.#canCarry(1)) seat.caller.refuseForLoad()
    else seat.admitted = true
    if (seat.admitted) this.#note('admitted', seat)
    return seat.admitted
  }

  #canCarry(morePeople: number, roomSlots = this.#sound.roomSlots): boolean {
    const { load } = this.#options
    const { shape } = this
    return !load || shape.people + morePeople <= load.peopleFor(this.settings, roomSlots, shape)
  }

  #checkChair(): void {
    const chair = this.#chair
    if (chair.hasLapsed(this.#options.date())) {
      tell(chair.seat, { type: 'not-leading' })
      chair.seat = undefined
    }
    this.#announcePresence()
  }

  /** If it has changed. */
  #announcePresence(): void {
    const { presence, term } = this.#chair
    if (presence === this.#announced) return
    this.#announced = presence
    for (const seat of this.#seats.all) tell(seat, { type: 'presence', presence, term })
  }

  #note(type: Extract<RecordedEvent, { seat: number }>['type'], seat: Seat): void {
    this.#journal.add({ type, tick: this.#sound.mixer.tick, seat: seat.number })
  }
}
