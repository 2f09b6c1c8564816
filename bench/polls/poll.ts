import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { fileURLToPath } from 'node:url'
import { checkWritable, CommandError, replaceFile } from '@sotto/cli/testing'
import { majorityOf } from '@sotto/client'
import { POLL_LIMITS } from '@sotto/protocol'
import { median, round } from '../support/statistics.ts'
import { keyFigures, PAPER } from './crypto-costs.ts'
import { type Outcome, PolledMeeting, timed } from './polled-meeting.ts'
import { errorsOf, QUESTIONS, RANGE, weightOf } from './votes.ts'

const TRUSTEES = 8
/** Every voter checks every ballot, so one machine's time grows as their square. Above this, it holds one poll. */
const MOST_TOGETHER = 128

export async function run({ voters, save }: { voters: number; save?: string }): Promise<object> {
  if (voters < TRUSTEES || voters > POLL_LIMITS.voters.most)
    throw new CommandError(`Give from ${TRUSTEES} to ${POLL_LIMITS.voters.most} voters.`)
  if (save) await checkWritable(save)
  await using stack = new AsyncDisposableStack()
  const meeting = await PolledMeeting.open(stack, voters)
  const isSmall = voters <= MOST_TOGETHER

  const first = await meeting.poll(QUESTIONS.choice, TRUSTEES, 'alone')
  if (save) await replaceFile(save, Buffer.from(first.record))
  const [kinds, bySize] = [[first], [first]]
  for (const question of isSmall ? Object.values(QUESTIONS).slice(1) : [])
    kinds.push(await meeting.poll(question, TRUSTEES, 'alone'))
  for (let trustees = TRUSTEES - 1; isSmall && trustees >= POLL_LIMITS.trustees.least; trustees--)
    bySize.push(await meeting.poll(QUESTIONS.choice, trustees, 'alone'))
  const together = isSmall ? await meeting.poll(QUESTIONS.choice, TRUSTEES, 'together') : undefined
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
  const numbers = [...Array(voters).keys()]
  const all: Outcome[] = [...kinds, ...bySize.slice(1), together ?? []].flat()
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
