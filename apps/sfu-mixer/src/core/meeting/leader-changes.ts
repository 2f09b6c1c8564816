import type { Claim } from './leader-arbiter.ts'
import type { MeetingContext } from './meeting-context.ts'
import { broadcast, type Seat } from './seat-table.ts'

/** Carries out changes of leader, and announces them to the seats. `LeaderSlot` decides who may lead. */
export class LeaderChanges {
  readonly #meeting: MeetingContext
  #announced = ''

  constructor(meeting: MeetingContext) {
    this.#meeting = meeting
  }

  install(seat: Seat, claim: Claim): void {
    const { leaderSlot, seats, pipeline, cluster } = this.#meeting
    const previous = leaderSlot.seat === seat ? undefined : leaderSlot.seat
    leaderSlot.seat = undefined
    if (leaderSlot.isHeldBy(claim.key)) previous?.connection.close('replaced')
    else previous?.send({ type: 'not-leading' })
    cluster?.becomeCoordinator()
    const { lastEra } = leaderSlot
    const resumed = leaderSlot.assign(seat, claim)
    seat.hasLed = true
    seats.cancelKnockRequests()
    this.#meeting.recordSeatEvent('leads', seat)
    seat.send({
      type: 'leading',
      resumed,
      term: leaderSlot.term,
      lastEra,
      lastEpoch: pipeline.epochs.newest?.number ?? 0,
      seats: seats.all.map(({ number, admitted }) => ({ seat: number, admitted })),
    })
    this.#announced = ''
    this.announcePresence()
  }

  /** Deposes a leader whose certificate has expired or been revoked, and announces one who is silent. */
  check(date: number): void {
    const { leaderSlot } = this.#meeting
    if (leaderSlot.hasLapsed(date)) {
      leaderSlot.seat?.send({ type: 'not-leading' })
      leaderSlot.seat = undefined
    }
    this.announcePresence()
  }

  /** Sends nothing unless the presence or the term has changed. */
  announcePresence(): void {
    const { leaderSlot, seats, heldSeats, cluster } = this.#meeting
    const { presence, term } = leaderSlot
    if (presence !== 'host-away') heldSeats.release()
    if (`${presence} ${term}` === this.#announced) return
    this.#announced = `${presence} ${term}`
    cluster?.stateChanged()
    broadcast(seats.all, { type: 'presence', presence, term })
  }
}
