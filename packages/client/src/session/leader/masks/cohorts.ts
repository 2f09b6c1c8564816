const MAX_COHORT = 32
const MIN_COHORT = MAX_COHORT / 2

/**
 * Groups seats whose masks are always replaced together, so that the server cannot tell whom a mute or a move
 * is for. The groups depend on seat numbers alone, and change only as people come and go. If they were drawn
 * afresh for each change, the server could intersect them.
 */
export class Cohorts {
  #groups: number[][] = []

  update(seats: readonly number[]): void {
    const present = new Set(seats)
    const assigned = new Set(this.#groups.flat())
    this.#groups = this.#groups.map((group) => group.filter((seat) => present.has(seat)))
    for (const seat of seats) if (!assigned.has(seat)) this.#put([...this.#takeSmallest(), seat])
    while (this.#groups.length > 1 && this.#groups.some((group) => group.length < MIN_COHORT)) {
      this.#put([...this.#takeSmallest(), ...this.#takeSmallest()])
    }
    if (seats.length <= MAX_COHORT) this.#groups = [this.#groups.flat()]
  }

  /** Whether everyone is in one cohort. */
  get isSingle(): boolean {
    return this.#groups.length === 1
  }

  /** Everyone who shares a cohort with one of these seats. */
  around(seats: ReadonlySet<number>): number[] {
    return this.#groups.filter((group) => group.some((seat) => seats.has(seat))).flat()
  }

  #takeSmallest(): number[] {
    return this.#groups.sort((a, b) => a.length - b.length).shift() ?? []
  }

  #put(group: number[]): void {
    if (group.length > MAX_COHORT) this.#groups.push(group.splice(group.length >> 1))
    this.#groups.push(group)
  }
}
