import { weightedQuantile } from 'simple-statistics'

export const round = (value: number, digits = 2): number => Number(value.toFixed(digits))

/** For times that range from microseconds to seconds, where a fixed number of decimal places would not do. */
export const threeDigits = (value: number): number => Number(value.toPrecision(3))

/**
 * The nearest-rank quantile, which is always one of the values, or NaN if there are none. The library's plain
 * `quantile` interpolates, which would understate the 99th percentile of a small sample.
 */
export function quantile(values: readonly number[], share: number): number {
  return values.length > 0 ? weightedQuantile(values, Array<number>(values.length).fill(1), share) : NaN
}

export const median = (values: readonly number[]): number => quantile(values, 0.5)

export function summarise(values: readonly number[]): { median: number; p99: number; max: number } {
  return {
    median: round(median(values)),
    p99: round(quantile(values, 0.99)),
    max: round(quantile(values, 1)),
  }
}
