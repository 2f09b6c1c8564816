/** Voters, by their place, whose weight sets them apart in a total. */
export interface Exposure {
  /** The totals will show how they voted, whatever the others do. */
  certain: number[]
  /** At most one other has their weight, so the totals often will. */
  possible: number[]
}

/** Of two with one weight, each can work out the other's vote. */
const LEAST_ALIKE = 3

const gcd = (a: number, b: number): number => (b === 0 ? a : gcd(b, a % b))

export function exposureOf(weights: readonly number[]): Exposure {
  const exposure: Exposure = { certain: [], possible: [] }
  weights.forEach((weight, voter) => {
    const others = weights.toSpliced(voter, 1)
    if (others.length === 0 || others.filter((other) => other === weight).length >= LEAST_ALIKE - 1) return
    // No change among the others makes up for theirs: it is too large, or no multiple of what the others' all are.
    const standsOut =
      weight > others.reduce((sum, other) => sum + other, 0) || weight % others.reduce(gcd) !== 0
    exposure[standsOut ? 'certain' : 'possible'].push(voter)
  })
  return exposure
}
