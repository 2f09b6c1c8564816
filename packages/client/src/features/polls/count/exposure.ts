/** The voters, by index, whose weight could give their vote away in the totals. */
export interface Exposure {
  /** The totals will show how they voted, whatever the others do. */
  certain: number[]
  /** At most one other has their weight, so the totals often will. */
  possible: number[]
}

/** If only two voters share a weight, each can work out the other's vote. */
const MIN_SAME_WEIGHT = 3

const gcd = (a: number, b: number): number => (b === 0 ? a : gcd(b, a % b))

export function exposureOf(weights: readonly number[]): Exposure {
  const exposure: Exposure = { certain: [], possible: [] }
  weights.forEach((weight, voter) => {
    const others = weights.toSpliced(voter, 1)
    if (others.length === 0 || others.filter((other) => other === weight).length >= MIN_SAME_WEIGHT - 1)
      return
    // No other votes can mask a weight that exceeds their sum, or is no multiple of their common divisor.
    const standsOut =
      weight > others.reduce((sum, other) => sum + other, 0) || weight % others.reduce(gcd) !== 0
    exposure[standsOut ? 'certain' : 'possible'].push(voter)
  })
  return exposure
}
