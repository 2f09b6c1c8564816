// Repeats the experiment of Shim, Park and Lee: a message passes 1 or 50 hops, and each computes on it.
import assert from 'node:assert/strict'
import { ADDED, aes, ckks, compact, type Scheme, SUBTRACTED } from './hops/schemes.ts'
import { lineChart } from './support/charts.ts'
import { timeOnCpu } from './support/resources.ts'
import { median, threeDigits } from './support/statistics.ts'

const HOPS = [1, 50]
const LENGTHS = Array.from({ length: 100 }, (_, i) => 10 * (i + 1))
const WARM_UP = 20

interface Result {
  /** For each length. */
  ms: number[]
  bytesAtLongest: number
  maxError: number
  /** The least length from which it is always quicker than AES-128, if there is one. */
  beatsAesFrom: number | null
}

interface Figures {
  lengths: number[]
  byHops: Record<number, Record<string, Result>>
}

export async function run({ repeats }: { repeats: number }): Promise<Figures> {
  const schemes: Record<string, Scheme> = {
    'AES-128': aes(128),
    'AES-256': aes(256),
    'CKKS 4096': await ckks(4096, [30, 20, 20, 30], false),
    'CKKS 8192': await ckks(8192, [60, 40, 40, 60], false),
    'CKKS 4096, serialised': await ckks(4096, [30, 20, 20, 30], true),
    'CKKS 8192, serialised': await ckks(8192, [60, 40, 40, 60], true),
    Compact: await compact(),
  }
  const byHops: Figures['byHops'] = {}
  for (const hops of HOPS) {
    const results: Record<string, Result> = (byHops[hops] = {})
    for (const [name, scheme] of Object.entries(schemes)) {
      console.error(`${name}, ${hops} hops`)
      const result = measure(scheme, hops, Math.max(1, repeats))
      const lastLoss = result.ms.findLastIndex((ms, i) => ms >= (results['AES-128'] ?? result).ms[i]!)
      results[name] = { ...result, beatsAesFrom: LENGTHS[lastLoss + 1] ?? null }
    }
  }
  return { lengths: LENGTHS, byHops }
}

function measure(scheme: Scheme, hops: number, repeats: number): Omit<Result, 'beatsAesFrom'> {
  let [maxError, bytesAtLongest] = [0, 0]
  function once(length: number): number {
    const message = crypto.getRandomValues(new Uint8Array(length)).map((byte) => byte & 0x7f)
    const [{ values, bytes }, ms] = timeOnCpu(() => scheme.carry(message, hops))
    for (const [i, value] of message.entries())
      maxError = Math.max(maxError, Math.abs(values[i]! - value - hops * (ADDED - SUBTRACTED)))
    bytesAtLongest = bytes
    return ms
  }
  for (let i = 0; i < WARM_UP; i++) once(500)
  const ms = LENGTHS.map((length) => threeDigits(median(Array.from({ length: repeats }, () => once(length)))))
  assert(maxError < 0.5, 'A message came out wrong')
  return { ms, bytesAtLongest, maxError: threeDigits(maxError) }
}

export function plots({ byHops }: Figures): Record<string, string> {
  return {
    hops: lineChart({
      title: 'A message through 50 hops',
      x: { label: 'Values in the message' },
      unit: 'Milliseconds',
      series: Object.entries(byHops[50]!).map(([name, { ms }]) => ({
        name,
        points: ms.map((value, i) => [LENGTHS[i]!, value]),
      })),
    }),
  }
}
