import { existsSync, readFileSync } from 'node:fs'

/** The time for which a virtual machine's host has withheld its cores, where Linux tells it. It spoils any run in real time. */
export function stolenMs(): number {
  return existsSync('/proc/stat') ? 10 * Number(readFileSync('/proc/stat', 'utf8').split(/ +/)[8]) : 0
}

/** Gives what the work gave, and the processor time that it took. Other processes add nothing to that. */
export function timeOnCpu<T>(work: () => T): [result: T, ms: number] {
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
