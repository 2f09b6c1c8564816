import { lines } from '../../core/features/lines/index.ts'
import type { Feature } from '../../core/meeting/feature.ts'
import { ThreadPool } from '../threads/thread-pool.ts'
import type { Command, Reply } from './commands.ts'
import { ThreadedPirEngine } from './threaded-pir-engine.ts'

/** Private lines, on threads of their own. On a mixing thread, one FastPIR answer would delay every tick. */
export function threadedLines(maxThreads: number, onFailure: (error: Error) => void): Feature {
  const pool = new ThreadPool<Command, Reply>(new URL('worker.ts', import.meta.url), maxThreads, onFailure)
  return {
    ...lines((method, failed) => new ThreadedPirEngine(pool, method, failed)),
    close: () => pool.close(),
  }
}
