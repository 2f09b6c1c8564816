/** Up to so many nodes send their sums straight to each other. Each of them can have so many below it, and so on. */
export const FAN = 4

/** One node's place among those of a meeting. */
export interface Place {
  /** Its parent, or at the top, the others there. */
  above: number[]
  below: number[]
  depth: number
  levels: number
}

export function placeOf(node: number, nodes: readonly number[]): Place {
  const sorted = nodes.toSorted((a, b) => a - b)
  const index = sorted.indexOf(node)
  return {
    above: index < FAN ? sorted.slice(0, FAN).filter((other) => other !== node) : [sorted[parentOf(index)]!],
    below: sorted.slice(FAN * (index + 1), FAN * (index + 2)),
    depth: depthOf(index),
    levels: 1 + depthOf(sorted.length - 1),
  }
}

const parentOf = (index: number): number => Math.floor(index / FAN) - 1
const depthOf = (index: number): number => (index < FAN ? 0 : 1 + depthOf(parentOf(index)))
