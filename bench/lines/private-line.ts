import { fork } from 'node:child_process'
import { once } from 'node:events'
import { CommandError } from '@sotto/cli/testing'
import { createHostRecord, Participant } from '@sotto/client'
import { nodePlatform } from '@sotto/client/node'
import { opusBitrateOf } from '@sotto/client/testing'
import { SWITCHBOARD_SETTINGS } from '@sotto/protocol'
import { spawnServer } from '../../testbed/processes/sotto-server.ts'
import { lineChart } from '../support/charts.ts'
import { round, summarise } from '../support/statistics.ts'
import type { CallersReport } from './callers-process.ts'
import { MAILBOXES, measureMethods, type MethodResults, noiseLimit, PAPER } from './retrieval-methods.ts'

const PROCESSES = 2

export async function run({ clients, seconds }: { clients: number; seconds: number }): Promise<object> {
  if (clients < 4 || clients > 200 || clients % 4 !== 0 || seconds < 1)
    throw new CommandError('Give a multiple of four clients, up to 200, and at least one second.')
  const live = await liveCalls(clients, seconds)
  const methods = await measureMethods()
  const at128 = (method: 'packed' | 'fastpir'): number => methods[method].answerMs[MAILBOXES.indexOf(128)]!
  return {
    ...live,
    timesFasterThanFastPirAt128: Math.round(at128('fastpir') / at128('packed')),
    mailboxes: MAILBOXES,
    methods,
    packedNoise: await noiseLimit(),
    paper: PAPER,
  }
}

/** A switchboard on a real server. Everyone but its host is in a call, and has a WebRTC connection of their own. */
async function liveCalls(clients: number, seconds: number): Promise<object> {
  await using stack = new AsyncDisposableStack()
  // The bots share the machine, and the server would refuse them for the time that they take from it.
  const server = stack.adopt(await spawnServer(0, '--max-load-percent', '1000'), (started) => started.stop())
  const record = createHostRecord(SWITCHBOARD_SETTINGS)
  const leader = Participant.host(await nodePlatform(), server.url, { name: 'Host', deaf: true }, record)
  stack.defer(() => leader.leave())
  await leader.until(({ phase }) => phase === 'joined')
  leader.host!.setWaitingRoom(false)
  leader.host!.setPrivateLines(true, 'packed')

  console.error(`Connecting ${clients / 2} calls, and measuring for ${seconds} s`)
  const reports = Array.from({ length: PROCESSES }, async (_, i) => {
    const [first, count] = [(i * clients) / PROCESSES, clients / PROCESSES]
    const given = [leader.host!.view.inviteLink, first, count, clients, seconds].map(String)
    const callers = fork(new URL('callers-process.ts', import.meta.url), given)
    stack.defer(() => void callers.kill())
    const [report] = (await Promise.race([once(callers, 'message'), once(callers, 'exit')])) as [
      CallersReport | number,
    ]
    if (typeof report !== 'object') throw new Error('The callers stopped early.')
    return report
  })
  const samples = await Promise.all(reports)
  const delays = summarise(samples.flatMap(({ delaysMs }) => delaysMs))
  const total = (of: (sample: CallersReport) => number): number =>
    samples.reduce((sum, sample) => sum + of(sample), 0)
  return {
    clients,
    method: [...new Set(samples.flatMap(({ methods }) => methods))].join(),
    opusKbits: opusBitrateOf('packed') / 1000,
    delayP99Ms: delays.p99,
    delayMs: delays,
    burstsSpoken: total(({ spoken }) => spoken),
    heardPercent: round((100 * total(({ delaysMs }) => delaysMs.length)) / total(({ spoken }) => spoken)),
    answerToSoundSeconds: summarise(samples.flatMap(({ connectSeconds }) => connectSeconds)),
  }
}

export function plots({ methods }: { methods: Record<string, MethodResults> }): Record<string, string> {
  const names = { packed: 'Packed selection', fastpir: 'FastPIR' }
  return {
    'private-line': lineChart({
      title: 'One answer, on one core',
      x: { label: 'Mailboxes of 200 bytes', type: 'log', ticks: MAILBOXES },
      unit: 'Milliseconds',
      series: Object.entries(names).map(([method, name]) => ({
        name,
        points: methods[method]!.answerMs.map((ms, i) => [MAILBOXES[i]!, ms]),
      })),
    }),
  }
}
