// Runs the sending half of the media pipeline. It also holds the data channels and the media socket, so that frames
// do not wait for the page.
import '../polyfills.ts'
import type { PipelineEvent, ReceiverCommand } from '@sotto/client'
import { type CapturedBlock, LONGEST_BLOCK_MS, scheduleAfter } from '@sotto/client/capture'
import { demultiplex, FecMultiplexer, SendPipeline, SIDE_STREAM } from '@sotto/client/media'
import { suiteOf } from '@sotto/he-wasm'
import { LIMITS } from '@sotto/protocol'
import type { Captured } from '../audio/worklet-messages.ts'
import type { ReceiverMessage, SenderMessage } from './messages.ts'
import { RelayedChannel } from './relayed-channel.ts'
import { flushToPage, isStale, postToPage, runMediaWorker } from './run-media-worker.ts'

/** A conversation needs low delay, so a tab's frames arrive only just in time. */
const CAPTURE = {
  sendAhead: { marginMs: 6 },
  levelling: true,
  longestBlockMs: LONGEST_BLOCK_MS,
  wallClock: Date.now,
}
const MAX_HELD = 8

runMediaWorker<SenderMessage>((sibling, cryptosystems) => {
  let mixSizes: readonly number[] = []
  let lastSerial = 0
  /** One's own voice is needed only once its mix has come, so it goes to the receiver with the next frame. */
  const forReceiver: ReceiverMessage[] = []
  function toReceiver(command: ReceiverCommand): void {
    forReceiver.push({ ...command, postedAt: Date.now() })
    if (command.type === 'frame' || forReceiver.length > MAX_HELD) sibling.postMessage(forReceiver.splice(0))
  }
  const pipeline = new SendPipeline({ ...CAPTURE, cryptosystems, emit, toReceiver }, SIDE_STREAM)

  let worklet: MessagePort | undefined
  let last: (Omit<CapturedBlock, 'samples'> & { at: number }) | undefined
  // A codec takes longer over speech, and a server could time that by how soon this thread answers it. So while
  // one is given blocks, the thread answers only as each begins.
  const isEncoding = (): boolean => pipeline.runsCodec && performance.now() - (last?.at ?? 0) < LIMITS.staleMs
  const lanes = new FecMultiplexer((bytes, arrival) => {
    const decoded = demultiplex(bytes, mixSizes, SIDE_STREAM?.format)
    if (typeof decoded !== 'string') {
      toReceiver({ type: 'frame', ...decoded })
      pipeline.handle({ type: 'arrival', header: decoded.frame, side: decoded.side })
      reschedule()
    }
    postToPage({ type: 'received', bytes, arrival })
  }, isEncoding)

  function emit(event: PipelineEvent): void {
    if (event.type === 'frame' || event.type === 'side-frame') lanes.send(event.frame)
    // The screen shows the key that the voice is under, so a change of key does not wait.
    const serial = event.type === 'frame' ? event.serial : lastSerial
    postToPage(event, serial !== lastSerial)
    lastSerial = serial
  }

  function capture({ data: { samples, sampleRate, postedAt, ...block } }: MessageEvent<Captured>): void {
    last = { ...block, at: performance.now() }
    lanes.acknowledge()
    pipeline.flush()
    pipeline.push(samples, sampleRate, isStale(postedAt))
    reschedule()
  }

  function reschedule(): void {
    const schedule = last && scheduleAfter(last, pipeline.nextFrame)
    if (last && schedule !== last.schedule) worklet?.postMessage((last.schedule = schedule!))
  }

  return (message) => {
    // A connection that closes must not leave its frames to be reported to the next.
    if (message.type === 'socket') flushToPage()
    if (message.type === 'start') mixSizes = suiteOf(message.settings).downSizes
    if (message.type === 'worklet') {
      ;[worklet, last] = [message.port, undefined]
      worklet.onmessage = capture
    } else if (message.type === 'lane')
      lanes.attach(
        message.lane,
        message.channel instanceof MessagePort ? new RelayedChannel(message.channel) : message.channel,
      )
    else if (message.type === 'socket') lanes.setSocket(message.address)
    else if (message.type === 'one-lane') lanes.useOneLane()
    else pipeline.handle(message)
  }
})
