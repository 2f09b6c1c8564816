import { CommandError } from '@sotto/cli/testing'
import { createHostRecord, Participant } from '@sotto/client'
import { nodePlatform } from '@sotto/client/node'
import { opusBitrateOf } from '@sotto/client/testing'
import { SWITCHBOARD_SETTINGS } from '@sotto/protocol'
import { sum } from 'simple-statistics'
import { spawnServer } from '../../testbed/processes/sotto-server.ts'
import { lineChart } from '../support/charts.ts'
import { forkModule, nextMessage } from '../support/child-process.ts'
import { round, summarise } from '../support/statistics.ts'
import type { CallersReport } from './callers-process.ts'
import { MAILBOXES, measureMethods, type MethodResults, noiseLimit, PAPER } from './retrieval-methods.ts'

const PROCESSES = 2

/** Measures the delay on private lines between bots, and then each method of retrieval alone. */
export async function run({ clients, seconds }: { clients: number; seconds: number }): Promise<object> {
  if (clients < 4 || clients > 200 || clients % 4 !== 0 || seconds < 1)
    throw new CommandError('Give a multiple of four clients, up to 200, and at least one second.')
  const live = await liveCalls(clients, seconds)
  const methods = await measureMethods()
  const { packed, fastpir } = methods
  const speedUps = packed.answerMs.map((ms, i) => Math.round(fastpir.answerMs[i]! / ms))
  const papersSize = MAILBOXES.indexOf(PAPER.users)
  return {
    ...live,
    timesFasterThanFastPirAt32768: speedUps[papersSize],
    timesFasterThanPublishedFastPir: round(PAPER.answerMs / packed.answerMs[papersSize]!, 1),
    queryTimesLargerThanFastPirAt32768: round(packed.queryKB[papersSize]! / fastpir.queryKB[papersSize]!, 1),
    // FastPIR takes the same time for any number of mailboxes up to 2,048, so this ratio is far larger.
    timesFasterThanFastPirAt128: speedUps[MAILBOXES.indexOf(128)],
    mailboxes: MAILBOXES,
    methods,
    packedNoise: await noiseLimit(),
    paper: PAPER,
  }
}

/** A meeting of private lines only, on a real server. Each guest is in a call, on their own WebRTC connection. */
async function liveCalls(clients: number, seconds: number): Promise<object> {
  await using stack = new AsyncDisposableStack()
  // The bots share the server's CPU and slow it down, so at its default limit it would refuse them.
  const server = stack.adopt(await spawnServer(0, '--max-load-percent', '1000'), (started) => started.stop())
  const record = createHostRecord(SWITCHBOARD_SETTINGS)
  const leader = Participant.host(await nodePlatform(), server.url, { name: 'Host', deaf: true }, record)
  stack.defer(() => leader.leave())
  await leader.until(({ phase }) => phase === 'joined')
  leader.host!.setWaitingRoom(false)
  leader.host!.setPrivateLines(true, 'packed')

  console.error(`Connecting ${clients / 2} calls, and measuring for ${seconds} s`)
  const count = clients / PROCESSES
  const reports = await Promise.all(
    Array.from({ length: PROCESSES }, (_, i) => {
      const args = [leader.host!.view.inviteLink, i * count, count, clients, seconds]
      const callers = stack.use(forkModule(new URL('callers-process.ts', import.meta.url), ...args))
      return nextMessage<CallersReport>(callers)
    }),
  )
  const delays = reports.flatMap(({ delaysMs }) => delaysMs)
  const delayMs = summarise(delays)
  const burstsSpoken = sum(reports.map(({ spoken }) => spoken))
  return {
    clients,
    method: [...new Set(reports.flatMap(({ methods }) => methods))].join(),
    opusKbits: opusBitrateOf('packed') / 1000,
    delayP99Ms: delayMs.p99,
    delayMs,
    burstsSpoken,
    heardPercent: round((100 * delays.length) / burstsSpoken),
    answerToSoundSeconds: summarise(reports.flatMap(({ connectSeconds }) => connectSeconds)),
  }
}

export function plots({ methods }: { methods: Record<string, MethodResults> }): Record<string, string> {
  const names = { packed: 'Packed selection', fastpir: 'FastPIR' }
  return {
    'private-line': lineChart({
      title: 'One answer, on one CPU core',
      x: { label: 'Mailboxes of 200 bytes', type: 'log', ticks: MAILBOXES },
      unit: 'Milliseconds',
      series: Object.entries(names).map(([method, name]) => ({
        name,
        points: methods[method]!.answerMs.map((ms, i) => [MAILBOXES[i]!, ms]),
      })),
    }),
  }
}
