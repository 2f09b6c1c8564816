import { LIMITS, MAIN_ROOM, Order, t, UserError } from '@sotto/protocol'
import type { ChairView } from './chair-view.ts'
import { checkedName } from './session/documents.ts'

export interface ChairOptions {
  /** Carries the order out, or signs it and sends it to the leader. */
  give: (order: Order) => void
  view: () => ChairView
  nextSpeaker: () => number | undefined
}

/**
 * What the host and the co-hosts can all do, whichever of them leads. A method states what is wanted, and the view
 * shows when it is in force. The leader's own request throws a UserError if it cannot be met. Anyone else's is
 * answered in `view.refusals`.
 */
export class Chair {
  readonly #options: ChairOptions

  constructor(options: ChairOptions) {
    this.#options = options
  }

  get view(): ChairView {
    return this.#options.view()
  }

  /** With `room`, they enter that open room, and never hear another. */
  admit(ticket: number, room?: number): void {
    this.#give({ verb: 'admit', ticket, room })
  }

  admitAll(): void {
    this.#give({ verb: 'admit-all', ticket: Math.max(0, ...this.view.waiting.map(({ ticket }) => ticket)) })
  }

  deny(ticket: number): void {
    this.#give({ verb: 'deny', ticket })
  }

  mute(member: number): void {
    this.#give({ verb: 'mute', member })
  }

  /** Lifts the host's mute. A microphone that its owner has closed stays closed. */
  unmute(member: number): void {
    this.#give({ verb: 'unmute', member })
  }

  /** Mutes those who are away for a moment too. It spares this person, the leader and the host. */
  muteAll(): void {
    this.#give({ verb: 'mute-all' })
  }

  unmuteAll(): void {
    this.#give({ verb: 'unmute-all' })
  }

  /** Everyone is told. */
  rename(member: number, name: string): void {
    this.#give({ verb: 'rename', member, name: checkedName(name) })
  }

  /** While the rooms are closed, this changes only the plan. */
  move(member: number, room: number): void {
    this.#give({ verb: 'move', member, room })
  }

  /** Moves this person, who then stops speaking to all rooms. That room's requests for help are cleared. */
  visit(room: number = MAIN_ROOM): void {
    this.#give({ verb: 'visit', room })
  }

  /** Asks to enter a room, and enters if someone in it agrees. With no argument, it withdraws the knock. */
  knock(room?: number): void {
    this.#give({ verb: 'knock', room })
  }

  dismissHelp(member: number): void {
    this.#give({ verb: 'dismiss-help', member })
  }

  lowerHand(member: number): void {
    this.#give({ verb: 'lower-hand', member })
  }

  lowerAllHands(): void {
    this.#give({ verb: 'lower-all-hands' })
  }

  /** Gives the turn to that member, or to the first on the list. The host's mute is lifted until their turn ends. */
  callSpeaker(member: number | undefined = this.#options.nextSpeaker()): void {
    if (member === undefined) throw new UserError('state', t('No hand is raised.'))
    this.#give({ verb: 'call-speaker', member })
  }

  endTurn(): void {
    this.#give({ verb: 'end-turn' })
  }

  /** The first place on the speakers' list is 1. */
  moveSpeaker(member: number, place: number): void {
    this.#give({ verb: 'move-speaker', member, place })
  }

  /** Everyone sees a clock for each turn. It mutes nobody. With no argument, there is no limit. */
  setSpeakingTime(seconds?: number): void {
    if (seconds !== undefined && !(seconds >= 1 && seconds <= LIMITS.speakingSeconds))
      throw new UserError(
        'limit',
        t('A turn can last from a second to {most} minutes.', { most: LIMITS.speakingSeconds / 60 }),
      )
    this.#give({ verb: 'set-speaking-time', seconds: seconds && Math.round(seconds) })
  }

  #give(order: Order): void {
    const { room = MAIN_ROOM } = 'room' in order ? order : {}
    if (room > LIMITS.rooms)
      throw new UserError('not-found', t('There is no room {room}. Add it first.', { room }))
    if (!Order.safeParse(order).success)
      throw new UserError('not-found', t('There is no such person, room or place.'))
    this.#options.give(order)
  }
}
