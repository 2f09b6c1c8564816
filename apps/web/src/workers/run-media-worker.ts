// What the sender's worker and the receiver's worker have in common.
import { type Cryptosystems, loadCryptosystems } from '@sotto/he-wasm/member'
import { LIMITS } from '@sotto/protocol'
import type { WorkerEvent } from './messages.ts'

export function postToPage(event: WorkerEvent): void {
  postMessage(event)
}

/** A worker that cannot keep up skips audio that has waited too long, so that its queue cannot grow. */
export function isStale(postedAt: number): boolean {
  return Date.now() - postedAt > LIMITS.staleMs
}

/**
 * The page's first message is a port to the other media worker. `start` returns the handler of the rest. Those
 * that come while node-seal loads wait, in order.
 */
export function runMediaWorker<Message>(
  start: (sibling: MessagePort, cryptosystems: Cryptosystems) => (message: Message) => void,
): void {
  const loading = loadCryptosystems()
  const fail = (error: unknown): void => postToPage({ type: 'failed', message: String(error) })
  onmessage = ({ data: sibling }: MessageEvent<MessagePort>) => {
    const started = loading.then((cryptosystems) => start(sibling, cryptosystems))
    started.catch(fail)
    onmessage = ({ data }: MessageEvent<Message>) => void started.then((handle) => handle(data)).catch(fail)
  }
}
