import type { LeaderMessage, RecordedEvent } from '@sotto/protocol'
import type { Site } from './cluster/site.ts'
import { type Seat, tell } from './seats.ts'
import type { MessageDrop } from './stats.ts'

/** Each goes out to everyone. A leader sends one for the cue, and one for each removal. */
export const SNAPSHOTS_PER_CUE = 16

export interface OrdersOptions {
  /** The limit on people in one meeting. */
  people: number
  /** On other nodes. */
  elsewhere(): { people: number; speakers: number }
  canCarry(more: { people: number; audience: number }): boolean
  note(type: Extract<RecordedEvent, { seat: number }>['type'], seat: Seat): void
}

/** Carries out the leader's orders for the seats of this node. */
export class Orders {
  snapshotsLeft = SNAPSHOTS_PER_CUE
  readonly #site: Site
  readonly #options: OrdersOptions

  constructor(site: Site, options: OrdersOptions) {
    this.#site = site
    this.#options = options
  }

  obey(message: LeaderMessage, owner: number): MessageDrop | void {
    const { sound, seats } = this.#site
    const { epochs } = sound
    switch (message.type) {
      case 'open-epoch':
        return epochs.open(message.epoch, owner) ? undefined : 'epoch'
      case 'start-epoch':
        return epochs.announce(message.epoch, message.tick) ? undefined : 'epoch'
      case 'snapshot':
        if (!epochs.find(message.epoch)) return 'epoch'
        return this.snapshotsLeft-- > 0 ? seats.tellAdmitted(message) : 'forbidden'
      case 'begin-masks':
      case 'mask-piece':
      case 'commit-masks':
        return void sound.receiveMasks(message)
      case 'end':
        return this.#site.close('ended')
      default: {
        const seat = seats.get(message.seat)
        return seat ? this.#obeyFor(seat, message) : 'gone'
      }
    }
  }

  #obeyFor(
    seat: Seat,
    { seat: _, ...message }: Extract<LeaderMessage, { seat: number }>,
  ): MessageDrop | void {
    const { sound } = this.#site
    switch (message.type) {
      case 'greet':
        seat.greeted = true
        return tell(seat, message)
      case 'welcome': {
        const { audience = false, ...welcome } = message
        if (!this.#admit(seat, audience)) return
        sound.setAudience(seat.number, audience)
        return tell(seat, welcome)
      }
      case 'audience':
        return seat.admitted ? sound.setAudience(seat.number, message.on) : 'forbidden'
      case 'keys': {
        const epoch = sound.epochs.newest
        if (message.epoch !== epoch?.number) return 'epoch'
        if (!seat.admitted) return 'forbidden'
        epoch.seats.add(seat.number)
        return tell(seat, message)
      }
      case 'dismiss':
        if (seat.host) return 'forbidden'
        this.#options.note('sent-away', seat)
        return seat.caller.close(message.reason)
    }
  }

  /** Or sends it away, if the meeting is full. There is always a place for whoever leads, and for the host. */
  #admit(seat: Seat, audience: boolean): boolean {
    if (seat.admitted) return true
    const { seats, sound, chair } = this.#site
    const options = this.#options
    const [here, elsewhere] = [seats.admitted.length, options.elsewhere()]
    const speakers = here - sound.mixer.audience.size + elsewhere.speakers
    if (seat.host || seat === chair.seat) seat.admitted = true
    else if (here + elsewhere.people >= options.people) seat.caller.refuse('people', 'full')
    else if (!audience && speakers >= sound.capacity()) seat.caller.close('full')
    else if (!options.canCarry({ people: 1, audience: Number(audience) })) seat.caller.refuseForLoad()
    else seat.admitted = true
    if (seat.admitted) options.note('admitted', seat)
    return seat.admitted
  }
}
