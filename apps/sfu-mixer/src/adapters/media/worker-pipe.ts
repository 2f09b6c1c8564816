// Every frame crosses a pipe to mediasoup's worker. Its library offers no way to make that cheap, so this reaches
// inside the pinned version. If another version moves what they reach for, the server does not start.
import type { ChildProcess } from 'node:child_process'
import { subscribe, unsubscribe } from 'node:diagnostics_channel'
import { createRequire } from 'node:module'
import type { Socket } from 'node:net'
import { createWorker, type types } from 'mediasoup'

/** A worker that has this much unread has stalled, and further frames would be stale before it got to them. */
const MOST_UNREAD_BYTES = 32 * 1024 * 1024
const WORKER_INPUT = 3

interface Builder {
  createByteVector(bytes: Uint8Array): number
}

const fromMediasoup = createRequire(import.meta.resolve('mediasoup'))
const { SendNotification } = fromMediasoup('./fbs/data-producer/send-notification.js') as {
  SendNotification: { createDataVector(builder: Builder, bytes: Uint8Array): number }
}
// The generated code copies a byte at a time, which was the largest cost of the main thread.
SendNotification.createDataVector = (builder, bytes) => builder.createByteVector(bytes)

export interface PipedWorker {
  worker: types.Worker
  /** What is sent in one go crosses in one write, and so wakes the worker once. */
  send: (producer: types.DataProducer, bytes: Uint8Array) => void
}

export async function startWorker(workerBin: string | undefined): Promise<PipedWorker> {
  const children: ChildProcess[] = []
  const note = (message: unknown): void => void children.push((message as { process: ChildProcess }).process)
  subscribe('child_process', note)
  const worker = await createWorker({ workerBin, logLevel: 'none' }).finally(() =>
    unsubscribe('child_process', note),
  )
  // It would close the worker at SIGTERM, when meetings still have to drain.
  process.off('SIGTERM', (worker as unknown as { onSignal: () => void }).onSignal)
  const pipe = children.find(({ pid }) => pid === worker.pid)!.stdio[WORKER_INPUT] as Socket
  return {
    worker,
    send(producer, bytes) {
      if (pipe.writableLength > MOST_UNREAD_BYTES) return
      if (!pipe.writableCorked) {
        pipe.cork()
        process.nextTick(() => pipe.uncork())
      }
      producer.send(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length))
    },
  }
}
