import type { Question } from '@sotto/protocol'
import { stepsTo } from './steps.ts'

/**
 * An option's index, a number in the range, the indexes of the chosen candidates, or a vector's numbers with a
 * weight that the voter chooses.
 */
export type Vote = number | readonly number[] | { values: readonly number[]; weight: number }

export interface Tally {
  /** The ballots that were counted. `voted` of them were not blank, and those had `weight` in all. */
  ballots: number
  voted: number
  weight: number
  /** For options and candidates: the weight that each was given. */
  counts?: number[]
  /** For numbers: each average, and how far it can be from the true one. With a `step`, that is zero. */
  averages?: number[]
  precision?: number
  /** For one number: the sum of the votes, each multiplied by its weight. */
  sum?: number
}

export function optionsOf(question: Question): string[] | undefined {
  if (question.kind === 'motion') return ['Yes', 'No', 'Abstain']
  return 'options' in question ? question.options : undefined
}

export function voteProblem(question: Question, vote: Vote, weightOnRoll: number): string | undefined {
  const isOption = (index: unknown): boolean =>
    typeof index === 'number' && optionsOf(question)![index] !== undefined
  if (question.kind === 'motion' || question.kind === 'choice')
    return isOption(vote) ? undefined : 'Choose one of the options.'
  if (question.kind === 'election') {
    const chosen = [vote].flat()
    if (!chosen.every(isOption) || new Set(chosen).size < chosen.length)
      return 'Choose among the candidates, and each at most once.'
    return chosen.length > question.seats ? `Choose at most ${question.seats}.` : undefined
  }
  const isInRange = (value: unknown): boolean =>
    typeof value === 'number' && value >= question.min && value <= question.max
  const outOfRange = `Give a number from ${question.min} to ${question.max}.`
  if (question.kind === 'number') {
    if (!isInRange(vote)) return outOfRange
    return question.step === undefined || stepsTo(question, vote as number).exact
      ? undefined
      : `Give a number in steps of ${question.step}, counting from ${question.min}.`
  }
  const { values, weight } = vectorOf(vote, weightOnRoll)
  if (values.length !== question.length)
    return question.length === 1 ? 'Give one number.' : `Give ${question.length} numbers.`
  if (!values.every(isInRange)) return outOfRange
  return weight > 0 && weight <= weightOnRoll
    ? undefined
    : `A weight is above 0, and here at most ${weightOnRoll}.`
}

export function vectorOf(vote: Vote, weightOnRoll: number): Extract<Vote, { weight: number }> {
  return typeof vote === 'object' && 'weight' in vote ? vote : { values: [vote].flat(), weight: weightOnRoll }
}

/** Rounds away the digits that are only the encryption's noise. */
export function rounded(average: number, precision: number): number {
  const decimals = Math.floor(-Math.log10(2 * precision))
  return Number(average.toFixed(Math.max(0, Math.min(100, decimals)))) + 0
}
