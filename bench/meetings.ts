import { ModelCoverage } from '../testbed/model/model-coverage.ts'
import { playModelMeeting } from '../testbed/model/play-model-meeting.ts'
import { PLAINTEXT_SUITE } from '../testbed/simulation/plaintext-suite.ts'
import { round } from './support/statistics.ts'

const PROGRESS_EVERY = 100

/** Meeting k has the seed `seed + k`, so any one can be played again alone. It stops at the first difference. */
export async function run({ count, seed }: { count: number; seed: number }): Promise<object> {
  const start = performance.now()
  const tally = new ModelCoverage()
  let meetings = 0
  let difference: string | undefined
  while (meetings < count && !difference) {
    difference = await playModelMeeting(seed + meetings++, tally, PLAINTEXT_SUITE)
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
    ...tally.figures,
    seconds: round((performance.now() - start) / 1000, 1),
  }
}
