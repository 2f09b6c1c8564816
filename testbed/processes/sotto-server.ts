import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { fileURLToPath } from 'node:url'
import { workerPath } from '../../scripts/mediasoup-worker/locate.mjs'

export interface ServerProcess {
  port: number
  url: string
  pid: number
  stop(signal?: NodeJS.Signals): Promise<void>
}

/** The process id of a server's newest mediasoup worker. */
export function workerOf(serverPid: number): number {
  return Number(execFileSync('pgrep', ['-n', '-P', String(serverPid), 'mediasoup'], { encoding: 'utf8' }))
}

/** Starts `sotto serve` on loopback, in a process that does not outlive this one. */
export async function spawnServer(port = 0, ...flags: string[]): Promise<ServerProcess> {
  const main = fileURLToPath(new URL('../../apps/cli/src/main.ts', import.meta.url))
  const env = { ...process.env, MEDIASOUP_WORKER_BIN: workerPath(), SOTTO_LOG_LEVEL: 'warn' }
  const child = spawn(process.execPath, [main, 'serve', '--port', String(port), ...flags], {
    env,
    stdio: ['ignore', 'pipe', 'inherit'],
  })
  const exited = once(child, 'exit')
  const kill = (): boolean => child.kill('SIGINT')
  process.once('exit', kill)
  child.once('exit', () => process.off('exit', kill))
  const [output] = await Promise.race([once(child.stdout, 'data'), exited])
  const url = /https?:\S+/.exec(String(output))?.[0]
  if (!url) throw new Error('The server did not start')
  return {
    url,
    port: Number(new URL(url).port),
    pid: child.pid!,
    async stop(signal = 'SIGINT') {
      child.kill(signal)
      await exited
    },
  }
}
