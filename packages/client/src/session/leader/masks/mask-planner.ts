import type { MaskKind, RoomSlots } from '@sotto/protocol'
import type { Cohorts } from './cohorts.ts'
import type { MaskUpdate, MaskValues } from './mask-upload.ts'

type BySeat = MaskValues['values']

interface KindState {
  /** What the mixer has confirmed. */
  readonly held: Map<number, number>
  lastWanted: BySeat
  /** The seats of each cohort that has a change, and the first version that can cover that change. */
  readonly due: Map<number, number>
}

const empty = (): KindState => ({ held: new Map(), lastWanted: new Map(), due: new Map() })

/**
 * Tracks which masks the mixer holds for one epoch, and plans which to send next. A change is recorded
 * against its whole cohort. What is sent after that does not depend on whose change it was, nor on whether it
 * is undone or that person leaves, so the server learns none of these.
 */
export class MaskPlanner {
  roomSlots: RoomSlots = 1
  readonly #cohorts: Cohorts
  readonly #kinds: Record<MaskKind, KindState> = { live: empty(), rooms: empty(), all: empty() }

  constructor(cohorts: Cohorts) {
    this.#cohorts = cohorts
  }

  valueOf(kind: MaskKind, seat: number): number | undefined {
    return this.#kinds[kind].held.get(seat)
  }

  hasDue(kind: MaskKind): boolean {
    return this.#kinds[kind].due.size > 0
  }

  /** Records what is wanted. Returns the seats of every cohort in which that has changed. */
  observe(kind: MaskKind, { values }: MaskValues, nextVersion: number): number[] {
    const state = this.#kinds[kind]
    const touched = this.#markCohorts(state, values, state.lastWanted, nextVersion)
    state.lastWanted = values
    return touched
  }

  /** A newcomer's first masks go without their cohort's, since the server has seen them arrive anyway. */
  plan(kind: MaskKind, wanted: MaskValues, nextVersion: number): MaskUpdate | undefined {
    if (kind === 'rooms' && wanted.roomSlots !== this.roomSlots) return { ...wanted, disturbs: true }
    const state = this.#kinds[kind]
    // Rooms that are closed and at once reopened leave no `lastWanted`, so compare with what is held too.
    this.#markCohorts(state, wanted.values, state.held, nextVersion)
    const values = new Map(
      [...wanted.values].filter(([seat]) => state.due.has(seat) || !state.held.has(seat)),
    )
    const disturbs = [...values.keys()].some((seat) => state.due.has(seat))
    return values.size > 0 ? { roomSlots: wanted.roomSlots, values, disturbs } : undefined
  }

  /** Mirrors what the mixer does when it applies an update. */
  applied(kind: MaskKind, { roomSlots, values }: MaskValues, version: number): void {
    if (kind === 'rooms' && roomSlots !== this.roomSlots) {
      const staysOpen = this.roomSlots > 1 && roomSlots > 1
      this.roomSlots = roomSlots
      this.#kinds.rooms.held.clear()
      if (!staysOpen) this.#kinds.all.held.clear()
    }
    const { held, due } = this.#kinds[kind]
    for (const [seat, value] of values) {
      held.set(seat, value)
      if (version >= (due.get(seat) ?? 0)) due.delete(seat)
    }
  }

  forget(seat: number): void {
    for (const { held } of Object.values(this.#kinds)) held.delete(seat)
  }

  keepOnly(seats: readonly number[]): void {
    const present = new Set(seats)
    for (const { held, due } of Object.values(this.#kinds)) {
      for (const bySeat of [held, due])
        for (const seat of bySeat.keys()) if (!present.has(seat)) bySeat.delete(seat)
    }
  }

  #markCohorts({ due }: KindState, values: BySeat, before: BySeat, version: number): number[] {
    const changed = [...values]
      .filter(([seat, value]) => (before.get(seat) ?? value) !== value)
      .map(([seat]) => seat)
    const touched = this.#cohorts.around(new Set(changed))
    for (const seat of touched) due.set(seat, version)
    return touched
  }
}
