/** Gives what the work gave, and the processor time that it took. Other processes add nothing to that. */
export function onCpu<T>(work: () => T): [result: T, ms: number] {
  const before = process.cpuUsage()
  const result = work()
  const { user, system } = process.cpuUsage(before)
  return [result, (user + system) / 1000]
}

/** The value that this share of them do not exceed. */
export function quantile(values: readonly number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.ceil(share * values.length) - 1]!
}

/** Times here run from microseconds to seconds, so they keep significant digits and not decimal places. */
export const threeDigits = (value: number): number => Number(value.toPrecision(3))
