import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { setTimeout as sleep } from 'node:timers/promises'
import { fileURLToPath } from 'node:url'
import { checkWritable, CommandError, replaceFile } from '@sotto/cli/testing'
import {
  createHostRecord,
  majorityOf,
  Participant,
  type Platform,
  type PollView,
  quorumOfTrustees,
  type Tally,
} from '@sotto/client'
import { nodePlatform } from '@sotto/client/node'
import { DEFAULT_SETTINGS, POLL_LIMITS, type Question } from '@sotto/protocol'
import { spawnServer } from '../../testbed/processes/sotto-server.ts'
import { median, round } from '../support/statistics.ts'
import { until } from '../support/until.ts'
import { keyFigures, PAPER } from './crypto-costs.ts'
import { VoterGroup } from './voter-group.ts'
import { QUESTIONS, RANGE, voteOf, weightOf } from './votes.ts'

const TRUSTEES = 8
/** How long a poll stays open. */
const VOTING_MS = 2000
/** Every voter checks every ballot, so on one machine that takes the square of their number. */
const MOST_TOGETHER = 128

interface Outcome {
  kind: Question['kind']
  setupSeconds: number
  openSeconds: number
  downloadMB: number
  frames: number
  lostFrames: number
  tallies: Tally[]
  record: string
}

const secondsSince = (start: number): number => round((performance.now() - start) / 1000)

async function timed<T>(step: () => Promise<T>): Promise<[T, number]> {
  const start = performance.now()
  return [await step(), secondsSince(start)]
}

/**
 * Whole polls on a real server. Each voter is a whole client on a socket of its own. The party that is timed is
 * a voter and a trustee, which is the most work that any party has, and each poll gets a new process for it.
 */
export async function run({ voters, save }: { voters: number; save?: string }): Promise<object> {
  if (voters < TRUSTEES || voters > POLL_LIMITS.voters.most)
    throw new CommandError(`Give from ${TRUSTEES} to ${POLL_LIMITS.voters.most} voters.`)
  if (save) await checkWritable(save)
  await using stack = new AsyncDisposableStack()
  // The server plans CPU time for every voter's sound, though most send none, and would refuse them.
  const server = stack.adopt(await spawnServer(0, '--max-load-percent', '10000'), (started) => started.stop())
  const chair = await openMeeting(server.url)
  const { leader } = chair
  stack.defer(() => leader.leave())
  const host = leader.host!
  const { inviteLink } = host.view
  const numbers = [...Array(voters).keys()]
  const crowd = [1, 0].map((half) =>
    stack.use(
      new VoterGroup(
        inviteLink,
        numbers.slice(1).filter((number) => number % 2 === half),
        false,
      ),
    ),
  )
  console.error(`Waiting for ${voters} voters`)
  await Promise.all(crowd.map(({ joined }) => joined))

  async function poll(question: Question, trustees: number, alone = true): Promise<Outcome> {
    console.error(
      `A ${question.kind} poll with ${trustees} trustees, ${alone ? 'timed alone' : 'all at once'}`,
    )
    await until(() => leader.view.people.length === voters)
    using party = new VoterGroup(inviteLink, [0], true)
    await party.joined
    const people = leader.view.people
      .filter(({ me }) => !me)
      .toSorted((a, b) => Number(a.name) - Number(b.name))
    const members = people.map(({ member }) => member)
    const weights = new Map(members.map((member, voter) => [member, weightOf(voter)]))
    const began = performance.now()
    host.startPoll({ question, voters: members, weights, trustees: members.slice(0, trustees) })
    const { id } = leader.view.polls.at(-1)!
    const current = (): PollView => leader.view.polls.at(-1)!
    await Promise.all([party, ...crowd].map((group) => group.run('vote', id)))
    const setupSeconds = secondsSince(began)
    await sleep(VOTING_MS)
    await Promise.all([party, ...crowd].map((group) => group.run('hold')))
    const finishCrowd = (below: number | null): Promise<{ tally: Tally }[][]> =>
      Promise.all(crowd.map((group) => group.run('finish', id, below)))

    async function countAlone(): Promise<
      [[Awaited<ReturnType<typeof finishParty>>, { tally: Tally }[][]], number]
    > {
      // The others cast their ballots first. Then the party casts, reads and checks them all, and reports.
      const resume = chair.pauseJobs()
      await Promise.all(crowd.map((group) => group.run('post', 1)))
      await until(() => current().progress!.awaited.length === 1)
      const [, checking] = await timed(() => party.run('post', 2))
      // The other trustees do the same. Then the party approves, sums, and checks the others' sums.
      resume()
      const needsParty = quorumOfTrustees(trustees, majorityOf(trustees)) === trustees
      const others = finishCrowd(trustees)
      await (needsParty
        ? until(() => current().progress!.awaited.join() === '0' && current().roll[0]!.fingerprint, 600_000)
        : others)
      const [own, opening] = await timed(finishParty)
      return [[own, await others], round(checking + opening)]
    }
    const finishParty = async (): Promise<
      Pick<Outcome, 'frames' | 'lostFrames'> & { tally: Tally; bytesRead: number }
    > => (await party.run('finish', id, null))[0]!

    host.closePoll()
    host.waitForBallots()
    const [[own, others], openSeconds] = await (alone
      ? countAlone()
      : timed(() => Promise.all([finishParty(), finishCrowd(null)])))
    await leader.until(() => current().record)
    const { frames, lostFrames, bytesRead } = own
    const tallies = [own, ...others.flat(), current()].map(({ tally }) => tally!)
    return {
      kind: question.kind,
      setupSeconds,
      openSeconds,
      downloadMB: round(bytesRead / 1e6),
      frames,
      lostFrames,
      tallies,
      record: current().record!,
    }
  }

  const kinds: Outcome[] = []
  for (const question of Object.values(QUESTIONS)) kinds.push(await poll(question, TRUSTEES))
  const [first] = kinds as [Outcome]
  if (save) await replaceFile(save, Buffer.from(first.record))
  const bySize = [first]
  for (
    let trustees = TRUSTEES - 1;
    trustees >= POLL_LIMITS.trustees.least && voters <= MOST_TOGETHER;
    trustees--
  )
    bySize.push(await poll(QUESTIONS.choice, trustees))
  const together = voters <= MOST_TOGETHER ? await poll(QUESTIONS.choice, TRUSTEES, false) : undefined
  await stack.disposeAsync()

  const byKind: Record<string, Awaited<ReturnType<typeof verifyByCommand>> & object> = {}
  for (const { kind, record, tallies: _, ...figures } of kinds)
    byKind[kind] = { ...figures, ...(await verifyByCommand(record)) }
  const byTrustees: Record<number, object> = {}
  for (const [i, { setupSeconds, openSeconds }] of bySize.entries()) {
    const trustees = TRUSTEES - i
    byTrustees[trustees] = {
      setupSeconds,
      openSeconds,
      threshold: majorityOf(trustees),
      ...(await keyFigures(trustees, voters)),
    }
  }
  const all = [...kinds, ...bySize.slice(1), together ?? []].flat()
  const [setups, openings] = [
    kinds.map(({ setupSeconds }) => setupSeconds),
    kinds.map(({ openSeconds }) => openSeconds),
  ]
  const altered = await verifyByCommand(
    first.record.replace(/"voted": (\d+)/, (_, count: string) => `"voted": ${Number(count) + 1}`),
  )
  return {
    voters,
    trustees: TRUSTEES,
    verifiable: Object.values(byKind).every(({ verified }) => verified) && !altered.verified,
    verifySeconds: byKind.choice!.verifySeconds,
    recordMB: byKind.choice!.recordMB,
    coldKeySetupSeconds: first.setupSeconds,
    coldOpenSeconds: first.openSeconds,
    togetherOpenSeconds: together?.openSeconds ?? null,
    lostFrames: kinds.reduce((sum, { lostFrames }) => sum + lostFrames, 0),
    frames: kinds.reduce((sum, { frames }) => sum + frames, 0),
    keySetupSeconds: median(setups),
    openSeconds: median(openings),
    eachPoll: { setupSeconds: setups, openSeconds: openings },
    ...errorsOf(all, numbers),
    range: RANGE,
    totalWeight: numbers.reduce((sum, voter) => sum + weightOf(voter), 0),
    byKind,
    byTrustees,
    paper: PAPER,
  }
}

/** The chair speaks one note throughout. It checks the ballots as everyone does, unless that is paused. */
async function openMeeting(url: string): Promise<{ leader: Participant; pauseJobs: () => () => void }> {
  let phase = 0
  let paused = Promise.resolve()
  const node = await nodePlatform({
    microphone: (block) => block.forEach((_, i) => (block[i] = 0.2 * Math.sin(0.2 * phase++))),
  })
  const platform: Platform = {
    ...node,
    openCryptoWorker() {
      const worker = node.openCryptoWorker!()
      return { ...worker, run: (...job) => paused.then(() => worker.run(...job)) }
    },
  }
  const leader = Participant.host(
    platform,
    url,
    { name: 'Chair' },
    createHostRecord({ ...DEFAULT_SETTINGS, muteMasks: false }),
  )
  await leader.until(({ phase: stage }) => stage === 'joined')
  leader.host!.setWaitingRoom(false)
  return {
    leader,
    pauseJobs() {
      const { promise, resolve } = Promise.withResolvers<void>()
      paused = promise
      return resolve
    },
  }
}

/** The whole command in a new process, from its start to its exit. */
async function verifyByCommand(
  record: string,
): Promise<{ verified: boolean; verifySeconds: number; recordMB: number }> {
  const main = fileURLToPath(new URL('../../apps/cli/src/main.ts', import.meta.url))
  const [[status], verifySeconds] = await timed(() => {
    const child = spawn(process.execPath, [main, 'verify', '-'], { stdio: ['pipe', 'ignore', 'ignore'] })
    child.stdin.end(record)
    return once(child, 'exit')
  })
  return { verified: status === 0, verifySeconds, recordMB: round(Buffer.byteLength(record) / 1e6) }
}

/** Compares every party's tally with plain arithmetic. */
function errorsOf(outcomes: Outcome[], voters: number[]): { maxError: number; countsExact: boolean } {
  const weighed = (of: (voter: number) => number): number =>
    voters.reduce((sum, voter) => sum + weightOf(voter) * of(voter), 0)
  const cents = weighed((voter) => Math.round(100 * Number(voteOf('number', voter) ?? 0)))
  const average = cents / (100 * weighed((voter) => Number(voteOf('number', voter) !== undefined)))
  const tallies = outcomes.flatMap(({ kind, tallies: own }) => own.map((tally) => ({ kind, ...tally })))
  return {
    maxError: Math.max(
      ...tallies.flatMap(({ averages = [] }) => averages.map((one) => Math.abs(one - average))),
    ),
    countsExact: tallies.every(
      ({ kind, counts = [], ballots }) =>
        ballots === voters.length &&
        counts.every(
          (count, option) =>
            count === weighed((voter) => Number([voteOf(kind, voter)].flat().includes(option))),
        ),
    ),
  }
}
