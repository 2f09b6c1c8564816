// The values that a number poll allows. They are worked out in decimal, so that 0.1 is exactly one tenth.
import { POLL_LIMITS, type Question } from '@sotto/protocol'

type Range = Pick<Extract<Question, { kind: 'number' }>, 'min' | 'max' | 'step'>

/** A range with no step is given this many more decimal places, which is more than it can use. */
const SPARE_PLACES = 13
/** An average is worked out to this many more places than its votes have, and then rounded once. */
const AVERAGE_PLACES = 40

/** The numbers as whole multiples of one power of ten, which is at most 10^-spare of their last digit. */
function inCommonUnits(values: readonly number[], spare = 0): { units: bigint[]; exponent: number } {
  const decimals = values.map((value) => {
    const [mantissa = '', exponent] = value.toExponential().split('e')
    const [whole, fraction = ''] = mantissa.split('.')
    return { digits: BigInt(whole + fraction), exponent: Number(exponent) - fraction.length }
  })
  const exponent = Math.min(...decimals.map((decimal) => decimal.exponent)) - spare
  return { exponent, units: decimals.map((one) => one.digits * 10n ** BigInt(one.exponent - exponent)) }
}

const toNumber = (units: bigint, exponent: number): number => Number(`${units}e${exponent}`)

/** The range's own step, or else the smallest power of ten that the limit on steps allows. */
export function stepOf({ min, max, step }: Range): number {
  if (step !== undefined) return step
  const { units, exponent } = inCommonUnits([min, max], SPARE_PLACES)
  let finest = 1n
  while ((units[1]! - units[0]!) / finest > POLL_LIMITS.steps) finest *= 10n
  return toNumber(finest, exponent) || Number.MIN_VALUE
}

/** The whole steps from the range's lowest number up to `value`, and the nearest count of steps. */
export function stepsTo(range: Range, value: number): { whole: bigint; nearest: bigint; exact: boolean } {
  const [min = 0n, step = 1n, end = 0n] = inCommonUnits([range.min, stepOf(range), value]).units
  const [whole, rest] = [(end - min) / step, (end - min) % step]
  return { whole, nearest: whole + BigInt(2n * rest >= step), exact: rest === 0n }
}

export const stepCount = (range: Range): bigint => stepsTo(range, range.max).whole

/** The weighted sum of the votes, and their average, from the weighted sum of their steps. */
export function sumOfSteps(range: Range, steps: bigint, weight: number): { sum: number; average: number } {
  const { units, exponent } = inCommonUnits([range.min, stepOf(range)])
  const sum = units[0]! * BigInt(weight) + units[1]! * steps
  const average = (sum * 10n ** BigInt(AVERAGE_PLACES)) / BigInt(weight)
  return { sum: toNumber(sum, exponent), average: toNumber(average, exponent - AVERAGE_PLACES) }
}

/** For a form: a power of ten that reaches both ends, allows whole numbers, and gives at least 100 steps. */
export function usualStep(min: number, max: number): number {
  const hundredth = Math.floor(Math.log10(max - min)) - 2
  return toNumber(1n, Math.min(0, hundredth, inCommonUnits([min, max]).exponent))
}
