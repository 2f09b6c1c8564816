import { type Cryptosystems, loadCryptosystems } from '@sotto/he-wasm/member'
import { LIMITS } from '@sotto/protocol'
import type { BatchedEvent, WorkerEvent } from './messages.ts'

/** Waking the page for each frame would cost more than decrypting it, so its events go in batches. */
const BATCH_MS = 160

const batch: { event: WorkerEvent; at: number }[] = []
let flushedAt = 0

/** With `urgent`, it does not wait for a batch. That must never depend on speech. */
export function postToPage(event: WorkerEvent, urgent = false): void {
  const now = performance.now()
  batch.push({ event, at: now })
  if (urgent || event.type === 'failed' || now - flushedAt >= BATCH_MS) flushToPage()
}

export function flushToPage(): void {
  flushedAt = performance.now()
  postMessage(batch.splice(0).map(({ event, at }): BatchedEvent => ({ event, ageMs: flushedAt - at })))
}

/** A worker that cannot keep up skips audio that has waited too long, so that its queue cannot grow. */
export function isStale(postedAt: number): boolean {
  return Date.now() - postedAt > LIMITS.staleMs
}

/** The first message is a port to the other media worker. The rest wait for node-seal, then go to `start`'s handler. */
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
