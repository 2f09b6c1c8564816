// mediasoup's own reader of its worker's pipe copies each message twice, and defers it by a turn of the event loop.
// This one takes frames out first, and passes all else on. It too uses internals of the pinned version.
import { createRequire } from 'node:module'
import type { Socket } from 'node:net'

const LENGTH_BYTES = 4
/** With this many senders, waking for each frame costs more than handling it, so reads are `PAUSE_MS` apart. */
const MANY_SENDERS = 32
const PAUSE_MS = 2

interface ByteBuffer {
  setPosition(position: number): void
}
interface MessageNotification {
  dataArray(): Uint8Array
}
interface Notification {
  event(): number
  handlerId(): string
  body(into: MessageNotification): MessageNotification
}
interface Message {
  dataType(): number
  data(into: Notification): Notification
}
interface PipeHandle {
  readStop(): void
  readStart(): void
}

export const fromMediasoup = createRequire(import.meta.resolve('mediasoup'))
const flatbuffers = fromMediasoup('flatbuffers') as { ByteBuffer: new (bytes: Uint8Array) => ByteBuffer }
const messages = fromMediasoup('./fbs/message.js') as {
  Message: { getRootAsMessage(buffer: ByteBuffer): Message }
  Body: { Notification: number }
}
const notifications = fromMediasoup('./fbs/notification.js') as {
  Notification: new () => Notification
  Event: { DATACONSUMER_MESSAGE: number }
}
const consumers = fromMediasoup('./fbs/data-consumer.js') as {
  MessageNotification: new () => MessageNotification
}

export type FrameListeners = Map<string, (bytes: Uint8Array) => void>

/** Takes over the worker's output. The caller adds listeners to the result, by the id of a data consumer. */
export function readFrames(pipe: Socket): FrameListeners {
  const listeners: FrameListeners = new Map()
  const [toMediasoup] = pipe.listeners('data') as [(bytes: Buffer) => void]
  const { _handle: handle } = pipe as Socket & { _handle: PipeHandle }
  let rest: Buffer = Buffer.alloc(0)

  function deliverIfFrame(message: Message): boolean {
    if (message.dataType() !== messages.Body.Notification) return false
    const notification = message.data(new notifications.Notification())
    if (notification.event() !== notifications.Event.DATACONSUMER_MESSAGE) return false
    const bytes = notification.body(new consumers.MessageNotification()).dataArray()
    listeners.get(notification.handlerId())?.(bytes.slice())
    return true
  }

  pipe.off('data', toMediasoup).on('data', (chunk: Buffer) => {
    const bytes = rest.length > 0 ? Buffer.concat([rest, chunk]) : chunk
    const buffer = new flatbuffers.ByteBuffer(bytes)
    let at = 0
    while (at + LENGTH_BYTES <= bytes.length) {
      const end = at + LENGTH_BYTES + bytes.readUint32LE(at)
      if (end > bytes.length) break
      buffer.setPosition(at + LENGTH_BYTES)
      if (!deliverIfFrame(messages.Message.getRootAsMessage(buffer))) toMediasoup(bytes.subarray(at, end))
      at = end
    }
    rest = bytes.subarray(at)
    // Part of a message means that more is waiting.
    if (listeners.size < MANY_SENDERS || rest.length > 0) return
    handle.readStop()
    setTimeout(() => pipe.destroyed || handle.readStart(), PAUSE_MS)
  })
  return listeners
}
