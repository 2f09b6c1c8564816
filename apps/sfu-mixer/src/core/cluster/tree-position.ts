/** Up to this many nodes form the top of the tree and exchange sums directly. Each has as many children. */
export const FAN_OUT = 4

export interface TreePosition {
  /** Its parent, or at the top of the tree, the other nodes there. */
  above: number[]
  below: number[]
  depth: number
  levels: number
}

export function treePositionOf(node: number, nodes: readonly number[]): TreePosition {
  const sorted = nodes.toSorted((a, b) => a - b)
  const index = sorted.indexOf(node)
  return {
    above:
      index < FAN_OUT
        ? sorted.slice(0, FAN_OUT).filter((other) => other !== node)
        : [sorted[parentOf(index)]!],
    below: sorted.slice(FAN_OUT * (index + 1), FAN_OUT * (index + 2)),
    depth: depthOf(index),
    levels: 1 + depthOf(sorted.length - 1),
  }
}

const parentOf = (index: number): number => Math.floor(index / FAN_OUT) - 1
const depthOf = (index: number): number => (index < FAN_OUT ? 0 : 1 + depthOf(parentOf(index)))
