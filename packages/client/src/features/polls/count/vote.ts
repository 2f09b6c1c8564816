import { type Question, t } from '@sotto/protocol'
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

/** A motion's are in the user's language. Ballots and records give an option only by its index. */
export function optionsOf(question: Question): string[] | undefined {
  if (question.kind === 'motion') return [t('Yes'), t('No'), t('Abstain')]
  return 'options' in question ? question.options : undefined
}

export function voteProblem(question: Question, vote: Vote, weightOnRoll: number): string | undefined {
  const isOption = (index: unknown): boolean =>
    typeof index === 'number' && optionsOf(question)![index] !== undefined
  if (question.kind === 'motion' || question.kind === 'choice')
    return isOption(vote) ? undefined : t('Choose one of the options.')
  if (question.kind === 'election') {
    const chosen = [vote].flat()
    if (!chosen.every(isOption) || new Set(chosen).size < chosen.length)
      return t('Choose among the candidates, and each at most once.')
    return chosen.length > question.seats
      ? t('Choose at most {seats}.', { seats: question.seats })
      : undefined
  }
  const { min, max } = question
  const isInRange = (value: unknown): boolean => typeof value === 'number' && value >= min && value <= max
  const outOfRange = t('Give a number from {min} to {max}.', { min, max })
  if (question.kind === 'number') {
    if (!isInRange(vote)) return outOfRange
    return question.step === undefined || stepsTo(question, vote as number).exact
      ? undefined
      : t('Give a number in steps of {step}, counting from {min}.', { step: question.step, min })
  }
  const { values, weight } = vectorOf(vote, weightOnRoll)
  if (values.length !== question.length)
    return question.length === 1
      ? t('Give one number.')
      : t('Give {count} numbers.', { count: question.length })
  if (!values.every(isInRange)) return outOfRange
  return weight > 0 && weight <= weightOnRoll
    ? undefined
    : t('A weight is above 0, and here at most {most}.', { most: weightOnRoll })
}

export function vectorOf(vote: Vote, weightOnRoll: number): Extract<Vote, { weight: number }> {
  return typeof vote === 'object' && 'weight' in vote ? vote : { values: [vote].flat(), weight: weightOnRoll }
}

/** Rounds away the digits that are only the encryption's noise. */
export function rounded(average: number, precision: number): number {
  const decimals = Math.floor(-Math.log10(2 * precision))
  return Number(average.toFixed(Math.max(0, Math.min(100, decimals)))) + 0
}
