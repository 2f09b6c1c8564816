// A server in a process of its own, which reports its memory and counters when asked.
import { execFileSync, fork } from 'node:child_process'
import { startServer } from '@sotto/sfu-mixer'
import type { ServerStats } from '@sotto/sfu-mixer/core'
import { workerPath } from '../../scripts/mediasoup-worker/locate.mjs'
import { workerOf } from '../../testbed/processes/sotto-server.ts'
import { nextMessage } from './child-process.ts'
import { heldMegabytes } from './resources.ts'
import { round } from './statistics.ts'

export interface ServerUsage {
  /** After a full garbage collection, which holds up the sound for a moment. */
  heldMB: number
  residentMB: number
  workerResidentMB: number
  stats: ServerStats
}

export interface MonitoredServer {
  url: string
  usage(): Promise<ServerUsage>
  stop(): void
}

export async function startMonitoredServer(): Promise<MonitoredServer> {
  const child = fork(import.meta.filename)
  const url = await nextMessage<string>(child)
  return {
    url,
    async usage() {
      child.send('report')
      const own = await nextMessage<Pick<ServerUsage, 'heldMB' | 'stats'>>(child)
      return {
        ...own,
        residentMB: residentMB(child.pid!),
        workerResidentMB: residentMB(workerOf(child.pid!)),
      }
    },
    stop: () => child.disconnect(),
  }
}

function residentMB(pid: number): number {
  const kibibytes = Number(execFileSync('ps', ['-o', 'rss=', '-p', String(pid)], { encoding: 'utf8' }))
  return round((kibibytes * 1024) / 1e6, 1)
}

if (import.meta.main) {
  const server = await startServer({ port: 0, workerBin: workerPath() })
  process.on('message', () => process.send!({ heldMB: heldMegabytes(), stats: server.stats }))
  process.on('disconnect', () => void server.close())
  process.send!(server.url)
}
