// Batch verification (Bellare, Garay and Rabin, 1998). One multi-scalar multiplication checks many equations.
import { pippenger } from '@noble/curves/abstract/curve.js'
import { bytesToNumberLE, randomBytes } from '@noble/curves/utils.js'
import { Fn, Point } from './pedersen.ts'

/** Says that the sum of these points, each times its factor, is the identity. */
export type Equation = (readonly [Point, bigint])[]

/** A false equation passes with a chance of 2^-128. The verifier draws the weights, so no cheat can search. */
const WEIGHT_BYTES = 16

export function allHold(equations: readonly Equation[]): boolean {
  const factors = new Map<Point, bigint>()
  for (const equation of equations) {
    const weight = bytesToNumberLE(randomBytes(WEIGHT_BYTES))
    for (const [point, factor] of equation) factors.set(point, (factors.get(point) ?? 0n) + weight * factor)
  }
  const scalars = [...factors.values()].map((factor) => Fn.create(factor))
  return pippenger(Point, [...factors.keys()], scalars).is0()
}

/** Whether each group of equations holds. An undefined group does not. A batch that fails is split in two. */
export function whichHold(groups: readonly (Equation[] | undefined)[]): boolean[] {
  if (allHold(groups.flatMap((group) => group ?? []))) return groups.map((group) => group !== undefined)
  if (groups.length === 1) return [false]
  const half = Math.ceil(groups.length / 2)
  return [...whichHold(groups.slice(0, half)), ...whichHold(groups.slice(half))]
}
