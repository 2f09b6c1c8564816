import { MaskKind, type RoomSlots } from '@sotto/protocol'
import type { Cohorts } from './cohorts.ts'
import type { MaskValues, MaskUpdate } from './mask-upload.ts'

interface Track {
  /** What the mixer has confirmed. */
  readonly held: Map<number, number>
  lastWanted: MaskValues['values']
  /** Seats in a cohort for which something has changed, and the first version that can cover that change. */
  readonly due: Map<number, number>
}

const newTrack = (): Track => ({ held: new Map(), lastWanted: new Map(), due: new Map() })

/**
 * Which masks the mixer holds for one epoch, and which must be sent next. A change is noted against its whole
 * cohort, and from then on nothing depends on whose it was, nor on whether it is undone or its person leaves.
 */
export class MaskPlanner {
  roomSlots: RoomSlots = 1
  readonly #cohorts: Cohorts
  readonly #tracks: Record<MaskKind, Track> = { live: newTrack(), rooms: newTrack(), all: newTrack() }

  constructor(cohorts: Cohorts) {
    this.#cohorts = cohorts
  }

  valueOf(kind: MaskKind, seat: number): number | undefined {
    return this.#tracks[kind].held.get(seat)
  }

  /** Takes what is wanted now. Gives the seats of every cohort in which that has changed. */
  observe(kind: MaskKind, { values }: MaskValues, nextVersion: number): number[] {
    const track = this.#tracks[kind]
    const touched = this.#markCohorts(track, values, track.lastWanted, nextVersion)
    track.lastWanted = values
    return touched
  }

  /**
   * The next update of one kind, if one is needed. A newcomer's first masks go alone, since the server has seen them
   * arrive and has no earlier ones to compare with.
   */
  plan(kind: MaskKind, wanted: MaskValues, nextVersion: number): MaskUpdate | undefined {
    if (kind === 'rooms' && wanted.roomSlots !== this.roomSlots) return { ...wanted, disturbs: true }
    const track = this.#tracks[kind]
    // Rooms that are closed and at once reopened come back with no last wish to differ from.
    this.#markCohorts(track, wanted.values, track.held, nextVersion)
    const values = new Map(
      [...wanted.values].filter(([seat]) => track.due.has(seat) || !track.held.has(seat)),
    )
    const disturbs = [...values.keys()].some((seat) => track.due.has(seat))
    return values.size > 0 ? { roomSlots: wanted.roomSlots, values, disturbs } : undefined
  }

  /** Mirrors what the mixer does when it applies an update. */
  applied(kind: MaskKind, { roomSlots, values }: MaskValues, version: number): void {
    if (kind === 'rooms' && roomSlots !== this.roomSlots) {
      const staysOpen = this.roomSlots > 1 && roomSlots > 1
      this.roomSlots = roomSlots
      this.#tracks.rooms.held.clear()
      if (!staysOpen) this.#tracks.all.held.clear()
    }
    const { held, due } = this.#tracks[kind]
    for (const [seat, value] of values) {
      held.set(seat, value)
      if (version >= (due.get(seat) ?? 0)) due.delete(seat)
    }
  }

  keepOnly(seats: readonly number[]): void {
    const present = new Set(seats)
    for (const { held, due } of MaskKind.options.map((kind) => this.#tracks[kind])) {
      for (const bySeat of [held, due])
        for (const seat of bySeat.keys()) if (!present.has(seat)) bySeat.delete(seat)
    }
  }

  #markCohorts(
    { due }: Track,
    values: MaskValues['values'],
    before: MaskValues['values'],
    version: number,
  ): number[] {
    const changed = [...values]
      .filter(([seat, value]) => (before.get(seat) ?? value) !== value)
      .map(([seat]) => seat)
    const touched = this.#cohorts.around(new Set(changed))
    for (const seat of touched) due.set(seat, version)
    return touched
  }
}
