import type { Claim } from './leader-arbiter.ts'
import type { MeetingContext } from './meeting-context.ts'
import { broadcast, type Seat } from './seat-table.ts'

/** Carries out changes of leader, and announces them to the seats. `LeaderArbiter` decides who may lead. */
export class LeaderChanges {
  readonly #meeting: MeetingContext
  #announced = ''

  constructor(meeting: MeetingContext) {
    this.#meeting = meeting
  }

  install(seat: Seat, claim: Claim): void {
    const { arbiter, seats, mixing, cluster } = this.#meeting
    const previous = arbiter.seat === seat ? undefined : arbiter.seat
    arbiter.seat = undefined
    if (arbiter.isHeldBy(claim.key)) previous?.connection.close('replaced')
    else previous?.send({ type: 'not-leading' })
    cluster?.becomeCoordinator()
    const { lastEra } = arbiter
    const resumed = arbiter.assign(seat, claim)
    seat.hasLed = true
    seats.cancelKnockRequests()
    this.#meeting.recordSeatEvent('leads', seat)
    seat.send({
      type: 'leading',
      resumed,
      term: arbiter.term,
      lastEra,
      lastEpoch: mixing.epochs.newest?.number ?? 0,
      seats: seats.all.map(({ number, admitted }) => ({ seat: number, admitted })),
    })
    this.#announced = ''
    this.announcePresence()
  }

  /** Deposes a leader whose certificate has expired or been revoked, and announces one who is silent. */
  check(date: number): void {
    const { arbiter } = this.#meeting
    if (arbiter.hasLapsed(date)) {
      arbiter.seat?.send({ type: 'not-leading' })
      arbiter.seat = undefined
    }
    this.announcePresence()
  }

  /** Sends nothing unless the presence or the term has changed. */
  announcePresence(): void {
    const { arbiter, seats, heldSeats, cluster } = this.#meeting
    const { presence, term } = arbiter
    if (presence !== 'host-away') heldSeats.release()
    if (`${presence} ${term}` === this.#announced) return
    this.#announced = `${presence} ${term}`
    cluster?.stateChanged()
    broadcast(seats.all, { type: 'presence', presence, term })
  }
}
