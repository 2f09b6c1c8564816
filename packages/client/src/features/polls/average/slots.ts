// The values in a ballot of an average. The first is whether the party gave numbers, which is opened first.
import type { Question } from '@sotto/protocol'
import { type Tally, vectorOf, type Vote } from '../count/vote.ts'

export type VectorQuestion = Extract<Question, { kind: 'vector' }>

/** With no vote, the ballot is blank. */
export function slotsOf(
  { min, max, length }: VectorQuestion,
  vote: Vote | undefined,
  weightOnRoll: number,
): number[] {
  if (vote === undefined) return [0, 1, 0, weightOnRoll, ...Array.from({ length }, () => 0)]
  const { values, weight } = vectorOf(vote, weightOnRoll)
  return [
    1,
    0,
    weight,
    weightOnRoll - weight,
    ...values.map((value) => (weight * (value - min)) / (max - min)),
  ]
}

/** `sums` has all slots but the first, of ballots that all have numbers. Undefined if no honest ones add up so. */
export function tallyOfSlots(
  { min, max }: VectorQuestion,
  sums: readonly number[],
  weights: readonly number[],
  tolerance: number,
): Tally | undefined {
  const [blanks = 0, weight = 0, unused = 0, ...values] = sums
  const agrees =
    sums.every((sum) => sum >= -tolerance) &&
    blanks <= tolerance &&
    Math.abs(weights.reduce((rest, one) => rest - one, weight + unused)) <= 2 * tolerance &&
    values.every((sum) => sum <= weight + 2 * tolerance)
  if (!agrees) return undefined
  const counted = { ballots: weights.length, voted: weights.length, weight }
  if (weight <= tolerance) return counted
  const averages = values.map((sum) => min + (max - min) * Math.min(1, Math.max(0, sum / weight)))
  const precision = ((max - min) * 2 * tolerance) / weight + Math.max(-min, max) * 2 ** -50
  return { ...counted, averages, precision }
}
