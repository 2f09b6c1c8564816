import type { LeaderMessage, OfType } from '@sotto/protocol'
import type { MessageDrop } from '../common/server-stats.ts'
import { dispatch } from './feature.ts'
import type { MeetingContext } from './meeting-context.ts'
import { broadcast, type Seat } from './seat-table.ts'

/** Each snapshot goes to everyone, so they are rationed. A leader sends one per request, removal and change of keys. */
const SNAPSHOTS_PER_REQUEST = 16

/** Carries out the leader's commands on this node. */
export class LeaderCommandHandler {
  /** Kept for members who reclaim their seats while nobody leads. */
  lastSnapshot: OfType<LeaderMessage, 'snapshot'> | undefined
  readonly #meeting: MeetingContext
  #snapshotsLeft = SNAPSHOTS_PER_REQUEST

  constructor(meeting: MeetingContext) {
    this.#meeting = meeting
  }

  onSnapshotRequest(): void {
    this.#snapshotsLeft = SNAPSHOTS_PER_REQUEST
  }

  /** In a cluster, `sessionTag` identifies the leader who sent the command. */
  handle(command: LeaderMessage, sessionTag = 0): MessageDrop | void {
    const { mixing, seats, arbiter } = this.#meeting
    switch (command.type) {
      case 'era-set':
        return arbiter.raiseEra(command.era)
      case 'lead-offer':
        return void (arbiter.offeredTo = command.key?.slice())
      case 'door-notice': {
        const waiting = [...new Set(command.seats)].flatMap((number) => seats.get(number) ?? [])
        const notice = { type: command.type, body: command.body }
        return this.#snapshotsLeft-- > 0 ? broadcast(waiting, notice) : 'forbidden'
      }
      case 'epoch-open':
        return mixing.epochs.open(command.epoch, sessionTag) ? undefined : 'epoch'
      case 'epoch-start':
        return mixing.epochs.announce(command.epoch, command.generation, command.tick) ? undefined : 'epoch'
      case 'snapshot':
        if (!mixing.epochs.find(command.epoch)) return 'epoch'
        this.lastSnapshot = command
        return this.#snapshotsLeft-- > 0 ? broadcast(seats.admitted, command) : 'forbidden'
      case 'masks-begin':
      case 'mask-piece':
      case 'masks-commit':
        return void mixing.receiveMasks(command)
      case 'end':
        return this.#meeting.close('ended', command.notice)
      default: {
        if (!('seat' in command)) return dispatch(this.#meeting.features, command)
        const seat = seats.get(command.seat)
        return seat ? this.#handleForSeat(seat, command) : 'gone'
      }
    }
  }

  #handleForSeat(seat: Seat, addressed: Extract<LeaderMessage, { seat: number }>): MessageDrop | void {
    const { seat: _, ...command } = addressed
    switch (command.type) {
      case 'knock-request':
        seat.knockRequested = true
        return seat.send(command)
      case 'handover-request':
        seat.handoverRequested = true
        return seat.send(command)
      case 'welcome': {
        const { audience = false, ...welcome } = command
        return this.#admit(seat, audience) ? seat.send(welcome) : undefined
      }
      case 'audience-set':
        return seat.admitted ? void this.#admit(seat, command.on) : 'forbidden'
      case 'epoch-seat':
      case 'epoch-keys': {
        const epoch = this.#meeting.mixing.epochs.find(command.epoch)
        if (!epoch) return 'epoch'
        if (!seat.admitted) return 'forbidden'
        if (command.type === 'epoch-seat') return epoch.addSeat(seat.number)
        epoch.addSeat(seat.number, command.generation)
        seat.lastKeys = { type: command.type, epoch: command.epoch, body: new Uint8Array(command.body) }
        return seat.send(seat.lastKeys)
      }
      case 'dismiss':
        if (seat.isHost) return 'forbidden'
        this.#meeting.recordSeatEvent('sent-away', seat)
        return seat.connection.close(command.reason, { dismissed: true, signed: command.signed })
      default:
        return dispatch(this.#meeting.features, addressed)
    }
  }

  /** Admits a seat as speaker or audience, or closes it if there is no room. The leader and host always fit. */
  #admit(seat: Seat, wantsAudience: boolean): boolean {
    const meeting = this.#meeting
    const { mixing, here, elsewhere } = meeting
    const { audience } = mixing.mixer
    const inAudience = wantsAudience && mixing.allowsAudience
    const wasInAudience = audience.has(seat.number)
    const exempt = seat.isHost || seat === meeting.arbiter.seat
    if (!exempt && (!seat.admitted || (wasInAudience && !inAudience))) {
      const after = {
        people: here.people + Number(!seat.admitted),
        audience: audience.size + Number(inAudience) - Number(wasInAudience),
      }
      if (!seat.admitted && here.people + elsewhere.people >= meeting.limits.people)
        seat.connection.refuse('people', 'full')
      else if (!inAudience && here.speakers + elsewhere.speakers >= mixing.capacity())
        seat.connection.close('full')
      else if (!meeting.canCarry(after)) seat.connection.refuseForLoad()
      if (!meeting.seats.get(seat.number)) return false
    }
    if (!seat.admitted) meeting.recordSeatEvent('admitted', seat)
    seat.admitted = true
    mixing.setAudience(seat.number, inAudience)
    return true
  }
}
