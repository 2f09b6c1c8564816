import type { LeaderMessage, OfType, RecordedEvent, RetrievalMethod } from '@sotto/protocol'
import type { Site } from '../cluster/site.ts'
import { type Seat, tell } from './seat-table.ts'
import type { MessageDrop } from '../common/server-stats.ts'

/** Each goes out to everyone. A leader sends one for the cue, and one for each removal. */
export const SNAPSHOTS_PER_CUE = 16

export interface OrdersOptions {
  /** The limit on people in one meeting. */
  people: number
  /** On other nodes. */
  elsewhere(): { people: number; speakers: number }
  canCarry(more: { people: number; audience: number }): boolean
  canCarryLines(method: RetrievalMethod | undefined): boolean
  note(type: Extract<RecordedEvent, { seat: number }>['type'], seat: Seat): void
}

/** Carries out the leader's orders for the seats of this node. */
export class LeaderCommands {
  snapshotsLeft = SNAPSHOTS_PER_CUE
  /** For a member who gets their seat back while nobody leads. */
  lastSnapshot: OfType<LeaderMessage, 'snapshot'> | undefined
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
      case 'era-set':
        return this.#site.chair.raiseEra(message.era)
      case 'epoch-open':
        return epochs.open(message.epoch, owner) ? undefined : 'epoch'
      case 'epoch-start':
        return epochs.announce(message.epoch, message.tick) ? undefined : 'epoch'
      case 'snapshot':
        if (!epochs.find(message.epoch)) return 'epoch'
        this.lastSnapshot = message
        return this.snapshotsLeft-- > 0 ? seats.tellAdmitted(message) : 'forbidden'
      case 'masks-begin':
      case 'mask-piece':
      case 'masks-commit':
        return void sound.receiveMasks(message)
      case 'lines-set':
        return this.#setLines(message)
      case 'poll-key':
      case 'poll-broadcast':
      case 'ballot-box-open':
      case 'ballot-box-close':
      case 'ballot-box-drop':
        return this.#site.polls.obey(message)
      case 'end':
        return this.#site.close('ended', message.notice)
      default: {
        const seat = seats.get(message.seat)
        return seat ? this.#obeyFor(seat, message) : 'gone'
      }
    }
  }

  /** A leader says it again for each newcomer, who may be on a node that has not heard. Only its own node refuses. */
  #setLines({ on, method }: OfType<LeaderMessage, 'lines-set'>): MessageDrop | void {
    const { lines, chair } = this.#site
    if (!on) return lines.turnOff()
    if (lines.wanted && lines.wanted.method === method) return
    if (!chair.seat || this.#options.canCarryLines(method)) return void (lines.wanted = { method })
    tell(chair.seat, { type: 'line-refused', reason: 'busy' })
    return 'forbidden'
  }

  #obeyFor(
    seat: Seat,
    { seat: _, ...message }: Exclude<Extract<LeaderMessage, { seat: number }>, { type: 'poll-key' }>,
  ): MessageDrop | void {
    const { sound } = this.#site
    switch (message.type) {
      case 'knock-request':
        seat.greeted = true
        return tell(seat, message)
      case 'handover-request':
        seat.owesHandover = true
        return tell(seat, message)
      case 'welcome': {
        const { audience = false, ...welcome } = message
        return this.#place(seat, audience) ? tell(seat, welcome) : undefined
      }
      case 'audience-set':
        return seat.admitted ? void this.#place(seat, message.on) : 'forbidden'
      case 'epoch-keys': {
        const epoch = sound.epochs.newest
        if (message.epoch !== epoch?.number) return 'epoch'
        if (!seat.admitted) return 'forbidden'
        epoch.seats.add(seat.number)
        return tell(seat, message)
      }
      case 'dismiss':
        if (seat.host) return 'forbidden'
        this.#options.note('sent-away', seat)
        return seat.caller.close(message.reason, { signed: message.signed })
    }
  }

  /**
   * Lets a seat in, or moves it between the audience and the speakers. If there is no room, it is sent away. There is
   * always a place for whoever leads, and for the host.
   */
  #place(seat: Seat, wantsAudience: boolean): boolean {
    const { seats, sound, chair } = this.#site
    const options = this.#options
    const { audience } = sound.mixer
    const listens = wantsAudience && sound.allowsAudience
    const more = {
      people: Number(!seat.admitted),
      audience: Number(listens) - Number(audience.has(seat.number)),
    }
    const [here, elsewhere] = [seats.admitted.length, options.elsewhere()]
    const asksMore = !seat.host && seat !== chair.seat && (more.people > 0 || more.audience < 0)
    if (asksMore && more.people > 0 && here + elsewhere.people >= options.people)
      seat.caller.refuse('people', 'full')
    else if (asksMore && !listens && here - audience.size + elsewhere.speakers >= sound.capacity())
      seat.caller.close('full')
    else if (asksMore && !options.canCarry(more)) seat.caller.refuseForLoad()
    if (!seat.caller.place) return false
    if (!seat.admitted) options.note('admitted', seat)
    seat.admitted = true
    sound.setAudience(seat.number, listens)
    return true
  }
}
