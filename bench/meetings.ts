import { ModelCoverage } from '../testbed/model/model-coverage.ts'
import { playModelMeeting } from '../testbed/model/play-model-meeting.ts'
import { PLAINTEXT_SUITE } from '../testbed/simulation/plaintext-suite.ts'
import { round } from './support/statistics.ts'

const PROGRESS_EVERY = 100

/**
 * Compares random meetings with a plain model of who should hear whom, and stops at the first difference.
 * Meeting k has the seed `seed + k`, so it can be replayed alone.
 */
export async function run({ count, seed }: { count: number; seed: number }): Promise<object> {
  const start = performance.now()
  const coverage = new ModelCoverage()
  let meetings = 0
  let difference: string | undefined
  while (meetings < count && !difference) {
    difference = await playModelMeeting(seed + meetings++, coverage, PLAINTEXT_SUITE)
    if (meetings % PROGRESS_EVERY === 0) console.error(`${meetings} of ${count} meetings`)
  }
  if (difference) {
    console.error(difference)
    process.exitCode = 1
  }
  return {
    seed,
    meetings,
    differences: Number(difference !== undefined),
    ...coverage.figures,
    seconds: round((performance.now() - start) / 1000, 1),
  }
}
