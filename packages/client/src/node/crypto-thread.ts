import { Worker } from 'node:worker_threads'
import type { CryptoWorker } from '../features/crypto-worker.ts'
import { SLOW_FEATURES } from '../features/worker-features.ts'

/** One thread serves all the participants of a process. It keeps the process alive only while it has work. */
let thread: Worker | undefined
const pending = new Map<number, PromiseWithResolvers<unknown>>()
let lastId = 0

function startThread(): Worker {
  return new Worker(new URL('./job-thread.ts', import.meta.url), { execArgv: [] })
    .on('message', ({ id, value, error }: { id: number; value?: unknown; error?: Error }) => {
      if (error) pending.get(id)!.reject(error)
      else pending.get(id)!.resolve(value)
      pending.delete(id)
      if (pending.size === 0) thread!.unref()
    })
    .on('error', (error) => {
      thread = undefined
      for (const { reject } of pending.values()) reject(error)
      pending.clear()
    })
}

function runOnThread(...job: Parameters<CryptoWorker['run']>): Promise<unknown> {
  const result = Promise.withResolvers<unknown>()
  pending.set(++lastId, result)
  thread ??= startThread()
  thread.ref()
  thread.postMessage({ id: lastId, job })
  return result.promise
}

/** Moves the jobs that would stall the sound to the thread. The rest run where they did. */
export function withThread(inline: CryptoWorker): CryptoWorker {
  return {
    run: (...job) => (SLOW_FEATURES.includes(job[0]) ? runOnThread(...job) : inline.run(...job)),
    close: () => inline.close(),
  }
}
