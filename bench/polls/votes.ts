// Each voter's weight and vote follow from their number, so the benchmark knows the true result.

export const OPTIONS = ['North', 'South', 'East', 'West', 'Stay']
export const RANGE = { min: 0, max: 100_000 }

export const weightOf = (voter: number): number => 1 + ((voter * 7919) % 50_000)

/** One in ten does not vote. */
export function voteOf(kind: string, voter: number): number | undefined {
  if (voter % 10 === 9) return undefined
  return kind === 'number' ? ((voter * 3_141_593) % 10_000_000) / 100 : (voter * voter) % OPTIONS.length
}
