import { type ChairState, type Post, randomId, t, UserError } from '@sotto/protocol'
import type { BreakoutPlan } from './breakout-plan.ts'
import type { Roster, SeatedMember } from './roster.ts'

interface RoomKnock {
  post: Extract<Post, { type: 'knock' }>
  refused: boolean
}

/** Chairs who ask to enter a room. Anyone in that room can answer. */
export class RoomKnocks {
  readonly #knocks = new Map<SeatedMember, RoomKnock>()
  readonly #roster: Roster
  readonly #breakouts: BreakoutPlan
  readonly #isChair: (seated: SeatedMember) => boolean

  constructor(roster: Roster, breakouts: BreakoutPlan, isChair: (seated: SeatedMember) => boolean) {
    this.#isChair = isChair
    this.#roster = roster
    this.#breakouts = breakouts
  }

  get posts(): Post[] {
    return this.#current.flatMap(({ post, refused }) => (refused ? [] : post))
  }

  get state(): ChairState['knocks'] {
    return this.#current.map(({ post: { member, room }, refused }) => [member, room, refused])
  }

  knock(chair: SeatedMember, room: number | undefined): void {
    if (room === undefined) return void this.#knocks.delete(chair)
    if (!this.#breakouts.open) throw new UserError('state', t('Open the rooms first.'))
    this.#breakouts.checkExists(room)
    const post = { type: 'knock', id: randomId(), member: chair.record.member, room } as const
    this.#knocks.set(chair, { post, refused: false })
  }

  /** The first answer counts. */
  answer({ record }: SeatedMember, id: number, comeIn: boolean): void {
    const knock = this.#current.find(({ post, refused }) => post.id === id && !refused)
    if (knock?.post.room !== record.roomNow) return
    if (comeIn) this.#breakouts.assign(knock.post.member, knock.post.room)
    else knock.refused = true
  }

  /** A knock is over once its chair has gone, or is no longer one, or is on the way in, or the rooms have closed. */
  get #current(): RoomKnock[] {
    for (const [chair, { post }] of this.#knocks)
      if (
        !this.#breakouts.open ||
        !this.#isChair(chair) ||
        this.#roster.atSeat(chair.seat) !== chair ||
        chair.record.room === post.room
      )
        this.#knocks.delete(chair)
    return [...this.#knocks.values()]
  }
}
