// A server in a process of its own, which says how much memory it holds when asked.
import { execFileSync, fork } from 'node:child_process'
import { once } from 'node:events'
import { startServer } from '@sotto/sfu-mixer'
import type { ServerStats } from '@sotto/sfu-mixer/core'
import { workerPath } from '../../scripts/mediasoup-worker/locate.mjs'
import { workerOf } from '../../testbed/processes/sotto-server.ts'
import { heldMegabytes } from './resources.ts'
import { round } from './statistics.ts'

export interface ServerUsage {
  /** After a full collection, which holds up the sound for a moment. */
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
  const [url] = (await once(child, 'message')) as [string]
  return {
    url,
    async usage() {
      child.send('vitals')
      const [own] = (await once(child, 'message')) as [Pick<ServerUsage, 'heldMB' | 'stats'>]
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
  return round(
    (Number(execFileSync('ps', ['-o', 'rss=', '-p', String(pid)], { encoding: 'utf8' })) * 1024) / 1e6,
    1,
  )
}

if (import.meta.main) {
  const server = await startServer({ port: 0, workerBin: workerPath() })
  process.on('message', () => process.send!({ heldMB: heldMegabytes(), stats: server.stats }))
  process.on('disconnect', () => void server.close())
  process.send!(server.url)
}
