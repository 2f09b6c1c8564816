import { CheatingCoverage } from '../testbed/cheating/cheating-coverage.ts'
import { PLANTED_FAULTS, findPlantedFault } from '../testbed/cheating/planted-faults.ts'
import { playCheatedMeeting } from '../testbed/cheating/play-cheated-meeting.ts'
import { round } from './support/statistics.ts'

const PROGRESS_EVERY = 100
/** A report runs to about a hundred lines, so few are printed. The results list the seed of every violation. */
const REPORTS_PRINTED = 3

/**
 * Checks the clients' promises in random meetings on a server that cheats. It then plants faults in the client,
 * to show that the checks would find them. Meeting k has the seed `seed + k`, so it can be replayed alone.
 */
export async function run({ count, seed }: { count: number; seed: number }): Promise<object> {
  const start = performance.now()
  const coverage = new CheatingCoverage()
  const violatingSeeds: number[] = []
  for (let played = 0; played < count;) {
    const finding = await playCheatedMeeting(seed + played, coverage)
    if (finding && violatingSeeds.push(seed + played) <= REPORTS_PRINTED) console.error(finding.report)
    if (++played % PROGRESS_EVERY === 0) console.error(`${played} of ${count} meetings`)
  }
  const meetingSeconds = round((performance.now() - start) / 1000, 1)

  const planted: Record<string, object> = {}
  let plantedFound = true
  for (const fault of PLANTED_FAULTS) {
    const found = await findPlantedFault(fault, seed)
    plantedFound &&= found !== undefined
    planted[fault.name] = { invariant: fault.invariant, found: found !== undefined, seed: found?.seed }
    console.error(`Planted: ${fault.name}. ${found ? `Found with seed ${found.seed}.` : 'Not found.'}`)
  }
  if (violatingSeeds.length > 0 || !plantedFound) process.exitCode = 1
  return {
    seed,
    meetings: count,
    violations: violatingSeeds.length,
    plantedFound,
    violatingSeeds,
    planted,
    ...coverage.figures,
    meetingSeconds,
    seconds: round((performance.now() - start) / 1000, 1),
  }
}
