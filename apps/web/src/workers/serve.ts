import type { PipelineEvent } from '@sotto/client'
import { type Cryptosystems, loadCryptosystems } from '@sotto/he-wasm/member'
import { LIMITS } from '@sotto/protocol'
import type { Setup } from './messages.ts'

export function emit(event: PipelineEvent): void {
  postMessage(event)
}

/** A worker that cannot keep up passes over what has waited too long, so that its queue cannot grow. */
export function isStale(postedAt: number): boolean {
  return Date.now() - postedAt > LIMITS.staleMs
}

/** Runs a worker: a `Setup`, and then commands in order. Those that come while node-seal loads wait for it. */
export function serve<Command>(
  start: (setup: Setup, cryptosystems: Cryptosystems) => (command: Command) => void,
): void {
  const loading = loadCryptosystems()
  const fail = (error: unknown): void => emit({ type: 'failed', message: String(error) })
  onmessage = ({ data: setup }: MessageEvent<Setup>) => {
    const started = loading.then((cryptosystems) => start(setup, cryptosystems))
    started.catch(fail)
    onmessage = ({ data: command }: MessageEvent<Command>) =>
      void started.then((handle) => handle(command)).catch(fail)
  }
}
