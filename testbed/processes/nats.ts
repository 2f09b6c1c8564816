import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { findServer } from '../../scripts/test-servers.mjs'

export interface NatsServer extends AsyncDisposable {
  port: number
  url: string
  stop(): Promise<void>
}

/** Starts a real nats-server on loopback. Port −1 means any free port. */
export async function startNats(port = -1, flags = ['-js']): Promise<NatsServer> {
  const program = findServer('nats-server')
  if (!program) throw new Error('nats-server is not installed')
  const store = mkdtempSync(join(tmpdir(), 'sotto-nats-'))
  const child = spawn(program, ['-a', '127.0.0.1', '-p', String(port), '-sd', store, ...flags], {
    stdio: ['ignore', 'ignore', 'pipe'],
  })
  const closed = once(child, 'close')
  const kill = (): boolean => child.kill('SIGKILL')
  process.once('exit', kill)
  async function stop(): Promise<void> {
    process.off('exit', kill)
    kill()
    await closed
    rmSync(store, { recursive: true, force: true })
  }
  let log = ''
  await new Promise<void>((resolve, reject) => {
    child.stderr.on('data', (text) => (log += String(text)).includes('Server is ready') && resolve())
    void closed.then(() => reject(new Error(log)))
  })
  const taken = Number(/client connections on [\d.]+:(\d+)/.exec(log)![1])
  return { port: taken, url: `nats://127.0.0.1:${taken}`, stop, [Symbol.asyncDispose]: stop }
}
