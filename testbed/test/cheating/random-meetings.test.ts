import { expect, test } from 'vitest'
import { CheatingCoverage } from '../../cheating/cheating-coverage.ts'
import { findPlantedFault, PLANTED_FAULTS } from '../../cheating/planted-faults.ts'
import { playCheatedMeeting } from '../../cheating/play-cheated-meeting.ts'

/** Each SOTTO_SEED plays other meetings. A violation names the seed to give to the `cheating` benchmark. */
const FIRST_SEED = 10_000 + 1000 * Number(process.env.SOTTO_SEED ?? 1)
const MEETINGS = 6

test('random meetings on a cheating server break no invariant, and still make progress', async () => {
  const coverage = new CheatingCoverage()
  for (let i = 0; i < MEETINGS; i++)
    expect((await playCheatedMeeting(FIRST_SEED + i, coverage))?.report).toBeUndefined()
  expect(Object.keys(coverage.liedAbout).length).toBeGreaterThan(15)
  expect(coverage.checked['frames of speech after someone had lost the key']).toBeGreaterThan(100)
  expect(coverage.progress['meetings that ended with sound']).toBeGreaterThan(0)
})

test.each([
  ['a move changes while a new leader’s first masks go up', 311],
  ['the host’s old device revokes the co-hosts, and is then replaced', 696],
  ['keys come so fast that the one in use is given up while a frame is being made', 1129],
])('no invariant breaks when %s', async (_, seed) => {
  expect((await playCheatedMeeting(seed, new CheatingCoverage()))?.report).toBeUndefined()
})

test('a seed gives the same meeting each time', async () => {
  const [first, second] = [new CheatingCoverage(), new CheatingCoverage()]
  for (const coverage of [first, second]) await playCheatedMeeting(FIRST_SEED, coverage)
  expect(second.figures).toEqual(first.figures)
})

test.each(PLANTED_FAULTS.map((fault) => [fault.name, fault]))(
  'random meetings find the planted fault that %s @long',
  // A fault that seldom shows takes dozens of meetings to find.
  { timeout: 600_000 },
  async (_, fault) => {
    expect((await findPlantedFault(fault, FIRST_SEED))?.report).toContain(`VIOLATION (${fault.invariant})`)
  },
)
