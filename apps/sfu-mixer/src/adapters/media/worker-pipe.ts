// Every frame crosses a pipe to mediasoup's worker. mediasoup has no API to make that cheap, so this file
// uses internals of the pinned version. If another version moves them, the server fails to start.
import type { ChildProcess } from 'node:child_process'
import { subscribe, unsubscribe } from 'node:diagnostics_channel'
import type { Socket } from 'node:net'
import { createWorker, type types } from 'mediasoup'
import { fromMediasoup, readFrames } from './frame-reader.ts'

/** A worker with this much unread input has stalled, and more frames would be stale when it read them. */
const MAX_UNREAD_BYTES = 32 * 1024 * 1024
const WORKER_INPUT = 3
const WORKER_OUTPUT = 4
const BINARY_PPID = 53
const STDERR_KEPT = 2000

interface Builder {
  createByteVector(bytes: Uint8Array): number
}

const { SendNotification } = fromMediasoup('./fbs/data-producer/send-notification.js') as {
  SendNotification: { createDataVector(builder: Builder, bytes: Uint8Array): number }
}
// The generated code copies a byte at a time, which would be the main thread's largest cost.
SendNotification.createDataVector = (builder, bytes) => builder.createByteVector(bytes)

export interface WorkerExit {
  code: number | null
  signal: string | null
  /** The end of it. The worker logs nothing, so this is why it aborted. */
  stderr: string
}

export interface PipedWorker {
  worker: types.Worker
  kill: () => void
  exit: () => WorkerExit
  receive: (consumer: types.DataConsumer, listener: (bytes: Uint8Array) => void) => void
  /** Frames that are sent in one turn of the event loop share one write, which wakes the worker once. */
  send: (producer: types.DataProducer, bytes: Uint8Array) => void
}

export async function startWorker(workerBin: string | undefined): Promise<PipedWorker> {
  const children: ChildProcess[] = []
  const onSpawn = (message: unknown): void =>
    void children.push((message as { process: ChildProcess }).process)
  subscribe('child_process', onSpawn)
  const worker = await createWorker({ workerBin, logLevel: 'none' }).finally(() =>
    unsubscribe('child_process', onSpawn),
  )
  // mediasoup would close the worker on these, while meetings may still have to drain.
  const { onSignal } = worker as unknown as { onSignal: () => void }
  for (const signal of ['SIGINT', 'SIGTERM']) process.off(signal, onSignal)
  const child = children.find(({ pid }) => pid === worker.pid)!
  const { stdio } = child
  let stderr = ''
  child.stderr!.on('data', (text) => (stderr = (stderr + String(text)).slice(-STDERR_KEPT)))
  const pipe = stdio[WORKER_INPUT] as Socket
  const listeners = readFrames(stdio[WORKER_OUTPUT] as Socket)
  return {
    worker,
    kill: () => void child.kill('SIGKILL'),
    exit: () => ({ code: child.exitCode, signal: child.signalCode, stderr }),
    receive(consumer, listener) {
      consumer.on('message', listener)
      // mediasoup's own guard, so that an error over one client's frame does not stop the server.
      listeners.set(consumer.id, (bytes) => consumer.safeEmit('message', bytes as Buffer, BINARY_PPID))
      consumer.observer.once('close', () => listeners.delete(consumer.id))
    },
    send(producer, bytes) {
      if (pipe.writableLength > MAX_UNREAD_BYTES) return
      if (!pipe.writableCorked) {
        pipe.cork()
        process.nextTick(() => pipe.uncork())
      }
      producer.send(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length))
    },
  }
}
