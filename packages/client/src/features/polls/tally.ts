import type { Question } from '@sotto/protocol'
import { COUNTED_SLOTS } from './poll-parameters.ts'

/** An option's index, a number in the range, or a vector's numbers with a weight that the voter chooses. */
export type Vote = number | { values: readonly number[]; weight: number }

export interface Tally {
  /** Every voter's client sends a ballot. `voted` of them were not blank, and those had `weight` in all. */
  ballots: number
  voted: number
  weight: number
  /** For options: the weight that each was given. */
  counts?: number[]
  /** For numbers, if anyone voted: each average, and how far it can be from the true one. */
  averages?: number[]
  precision?: number
}

export function optionsOf(question: Question): string[] | undefined {
  if (question.kind === 'motion') return ['Yes', 'No', 'Abstain']
  return question.kind === 'choice' ? question.options : undefined
}

export function voteProblem(question: Question, vote: Vote, weightOnRoll: number): string | undefined {
  if (!('min' in question))
    return typeof vote === 'number' && optionsOf(question)![vote] !== undefined
      ? undefined
      : 'Choose one of the options.'
  const { values, weight } = typeof vote === 'number' ? { values: [vote], weight: weightOnRoll } : vote
  const length = question.kind === 'vector' ? question.length : 1
  if (values.length !== length || (question.kind === 'number' && typeof vote !== 'number'))
    return length === 1 ? 'Give one number.' : `Give ${length} numbers.`
  if (!values.every((value) => value >= question.min && value <= question.max))
    return `Give a number from ${question.min} to ${question.max}.`
  return weight > 0 && weight <= weightOnRoll
    ? undefined
    : `A weight is above 0, and here at most ${weightOnRoll}.`
}

/** With no vote, the ballot is blank. */
export function valuesOf(
  question: Question,
  slots: number,
  vote: Vote | undefined,
  weightOnRoll: number,
): number[] {
  const values = Array.from({ length: slots - COUNTED_SLOTS }, () => 0)
  if (vote === undefined) return [...values, 0, weightOnRoll, 0, 1]
  const { values: given, weight } = typeof vote === 'number' ? { values: [vote], weight: weightOnRoll } : vote
  if ('min' in question)
    given.forEach(
      (value, i) => (values[i] = (weight * (value - question.min)) / (question.max - question.min)),
    )
  else values[given[0]!] = weight
  return [...values, weight, weightOnRoll - weight, 1, 0]
}

/** Undefined if no set of honest ballots could have these sums. `weights` are those of the counted voters. */
export function tallyOf(
  question: Question,
  sums: readonly number[],
  weights: readonly number[],
  tolerance: number,
): Tally | undefined {
  const near = (value: number, wanted: number): boolean => Math.abs(value - wanted) <= tolerance
  const whole = (value: number): number => (near(value, Math.round(value)) ? Math.round(value) + 0 : NaN)
  const total = (some: readonly number[]): number => some.reduce((sum, value) => sum + value, 0)
  const options = optionsOf(question)
  const length = options?.length ?? (question.kind === 'vector' ? question.length : 1)
  const [values, unused] = [sums.slice(0, length), sums.slice(length, -COUNTED_SLOTS)]
  const [cast, uncast, heads, blanks] = sums.slice(-COUNTED_SLOTS) as [number, number, number, number]
  const [voted, weight] = [whole(heads), question.kind === 'vector' ? cast : whole(cast)]

  const sorted = weights.toSorted((a, b) => a - b)
  const [lightest, heaviest] = [total(sorted.slice(0, voted)), total(sorted.slice(sorted.length - voted))]
  const agrees =
    sums.every((sum) => sum >= -tolerance) &&
    unused.every((sum) => near(sum, 0)) &&
    voted + whole(blanks) === weights.length &&
    Math.abs(cast + uncast - total(weights)) <= 2 * tolerance &&
    weight <= heaviest + tolerance &&
    (question.kind === 'vector' || weight >= lightest)
  if (!agrees) return undefined
  const counted = { ballots: weights.length, voted, weight }
  if (!('min' in question)) {
    const counts = values.map(whole)
    return total(counts) === weight ? { ...counted, counts } : undefined
  }
  if (values.some((sum) => sum > weight + 2 * tolerance)) return undefined
  if (voted === 0 || weight <= tolerance) return counted
  const { min, max } = question
  const averages = values.map((sum) => min + (max - min) * Math.min(1, Math.max(0, sum / weight)))
  const precision = ((max - min) * 2 * tolerance) / weight + Math.max(-min, max) * 2 ** -50
  return { ...counted, averages, precision }
}

/** Rounds away the digits that are only the encryption's noise. */
export function rounded(average: number, precision: number): number {
  const decimals = Math.floor(-Math.log10(2 * precision))
  return Number(average.toFixed(Math.max(0, Math.min(100, decimals)))) + 0
}
