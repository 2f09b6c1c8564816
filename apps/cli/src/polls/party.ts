import type { Tally } from '@sotto/client'

export interface Party {
  values: number[]
  weight: number
}

/** What every party agrees to beforehand. The wider these are, the fewer digits the average has. */
export interface Bounds {
  /** Every number lies within ± this. */
  max: number
  maxWeight: number
}

/** A long vector takes several polls, each with a key of its own. */
export type Tallies = Tally[]
