// Replicated secret sharing. The joint key is a sum of shares: one for each set of t − 1 trustees, held by
// all the others. So any t trustees hold every share between them, and any t − 1 lack exactly one.

export interface ShareAssignment {
  /** The holder who generates the share, and sends it to the others. */
  dealer: number
  holders: number[]
}

export function assignShares(trustees: number, threshold: number): ShareAssignment[] {
  const dealt = Array.from({ length: trustees }, () => 0)
  const everyone = [...dealt.keys()]
  return Array.from({ length: 2 ** trustees }, (_, set) => everyone.filter((trustee) => (set >> trustee) & 1))
    .filter(({ length }) => length === trustees - threshold + 1)
    .map((holders) => {
      const dealer = holders.reduce((idlest, holder) => (dealt[holder]! < dealt[idlest]! ? holder : idlest))
      dealt[dealer]!++
      return { dealer, holders }
    })
}
