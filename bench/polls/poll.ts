import type { ChildProcess } from 'node:child_process'
import { setTimeout as sleep } from 'node:timers/promises'
import { CommandError } from '@sotto/cli/testing'
import { createHostRecord, Participant, type PollPlan, type Tally } from '@sotto/client'
import { nodePlatform } from '@sotto/client/node'
import { DEFAULT_SETTINGS, POLL_LIMITS } from '@sotto/protocol'
import { spawnServer } from '../../testbed/processes/sotto-server.ts'
import { forkModule, nextMessage } from '../support/child-process.ts'
import { columnsOf } from '../support/records.ts'
import { median, round } from '../support/statistics.ts'
import { until } from '../support/until.ts'
import { keyFigures, PAPER } from './crypto-costs.ts'
import { OPTIONS, RANGE, voteOf, weightOf } from './votes.ts'

const PROCESSES = 2
const TRUSTEES = 8
/** Pairs of a choice poll and a number poll. With one more choice poll, five polls have eight trustees. */
const PAIRS = 2
/** How long a poll stays open. */
const VOTING_MS = 2000

interface Outcome {
  setupSeconds: number
  openSeconds: number
  tallies: Tally[]
}

/** Whole polls on a real server. Each voter is a whole client on a socket of its own, with no sound. */
export async function run({ voters }: { voters: number }): Promise<object> {
  if (voters < TRUSTEES || voters > POLL_LIMITS.voters.most)
    throw new CommandError(`Give from ${TRUSTEES} to ${POLL_LIMITS.voters.most} voters.`)
  await using stack = new AsyncDisposableStack()
  // The server plans CPU time for every voter's sound, though they send none, and would refuse them.
  const server = stack.adopt(await spawnServer(0, '--max-load-percent', '10000'), (started) => started.stop())
  const record = createHostRecord({ ...DEFAULT_SETTINGS, muteMasks: false })
  const leader = Participant.host(await nodePlatform(), server.url, { name: 'Host', deaf: true }, record)
  stack.defer(() => leader.leave())
  await leader.until(({ phase }) => phase === 'joined')
  const host = leader.host!
  host.setWaitingRoom(false)
  const children = Array.from({ length: PROCESSES }, (_, first) => {
    const args = [host.view.inviteLink, first, PROCESSES, voters]
    return stack.use(forkModule(new URL('voters-process.ts', import.meta.url), ...args))
  })
  console.error(`Waiting for ${voters} voters`)
  await reports(children)
  await until(() => leader.view.people.length === voters + 1)
  const people = leader.view.people
    .filter(({ me }) => !me)
    .toSorted((a, b) => Number(a.name) - Number(b.name))
  const members = people.map(({ member }) => member)

  async function poll(question: PollPlan['question'], trustees: number): Promise<Outcome> {
    console.error(`A ${question.kind} poll with ${trustees} trustees`)
    const weights = new Map(members.map((member, voter) => [member, weightOf(voter)]))
    const began = performance.now()
    host.startPoll({ question, voters: members, weights, trustees: members.slice(0, trustees) })
    await reports(children)
    const keyed = performance.now()
    await sleep(VOTING_MS)
    const closed = performance.now()
    host.closePoll()
    const tallies = (await reports(children)).flat() as Tally[]
    const seconds = (ms: number): number => round(ms / 1000)
    return {
      setupSeconds: seconds(keyed - began),
      openSeconds: seconds(performance.now() - closed),
      tallies,
    }
  }

  const choice = { kind: 'choice', text: 'Which?', options: OPTIONS } as const
  const number = { kind: 'number', text: 'How much?', ...RANGE } as const
  const choices: Outcome[] = []
  const numbers: Outcome[] = []
  for (let pair = 0; pair < PAIRS; pair++) {
    choices.push(await poll(choice, TRUSTEES))
    numbers.push(await poll(number, TRUSTEES))
  }
  const withEight = choices.flatMap((one, i) => [one, numbers[i]!])
  const byTrustees: Record<number, object> = {}
  for (let trustees = POLL_LIMITS.trustees.least; trustees <= TRUSTEES; trustees++) {
    choices.push(await poll(choice, trustees))
    const { tallies: _, ...times } = choices.at(-1)!
    byTrustees[trustees] = { ...times, ...(await keyFigures(trustees, voters)) }
  }

  const weighed = (of: (voter: number) => number): number =>
    members.reduce((sum, _, voter) => sum + weightOf(voter) * of(voter), 0)
  const counts = OPTIONS.map((_, option) => weighed((voter) => Number(voteOf('choice', voter) === option)))
  const average =
    weighed((voter) => voteOf('number', voter) ?? 0) /
    weighed((voter) => Number(voteOf('number', voter) !== undefined))
  withEight.push(choices.at(-1)!)
  const { setupSeconds: setups, openSeconds: openings } = columnsOf(withEight)
  return {
    voters,
    trustees: TRUSTEES,
    // The first poll loads node-seal and compiles the code in every process, as a meeting's first poll does.
    coldKeySetupSeconds: setups[0],
    coldOpenSeconds: openings[0],
    keySetupSeconds: median(setups),
    openSeconds: median(openings),
    eachPoll: { setupSeconds: setups, openSeconds: openings },
    maxError: Math.max(
      ...numbers.flatMap(({ tallies }) => tallies).map(({ averages }) => Math.abs(averages![0]! - average)),
    ),
    countsExact: choices.every(
      ({ tallies }) =>
        tallies.length === voters && tallies.every((tally) => tally.counts!.join() === counts.join()),
    ),
    range: RANGE,
    totalWeight: weighed(() => 1),
    byTrustees,
    paper: PAPER,
  }
}

/** The next report of each process. A string is an error. */
function reports(children: ChildProcess[]): Promise<unknown[]> {
  return Promise.all(
    children.map(async (child) => {
      const report = await nextMessage(child)
      if (typeof report === 'string') throw new Error(report)
      return report
    }),
  )
}
