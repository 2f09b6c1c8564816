// Runs the sending half of the media pipeline. It also holds the data channels and the media socket, so that frames
// do not wait for the page.
import '../polyfills.ts'
import type { PipelineEvent, ReceiverCommand } from '@sotto/client'
import { demultiplex, FecMultiplexer, SendPipeline, SIDE_STREAM } from '@sotto/client/media'
import { suiteOf } from '@sotto/he-wasm'
import { FRAME_HEADER_BYTES } from '@sotto/protocol'
import type { Captured } from '../audio/worklet-messages.ts'
import { CapturePort } from './capture-port.ts'
import type { ReceiverMessage, SenderMessage } from './messages.ts'
import { RelayedChannel } from './relayed-channel.ts'
import { flushToPage, isStale, postToPage, runMediaWorker } from './run-media-worker.ts'

/** A conversation needs low delay, so a tab's frames arrive only just in time. */
const CAPTURE = { sendAhead: { marginMs: 6 }, levelling: true, wallClock: Date.now }
const MAX_HELD = 8
/** What the page is given in place of a frame that this worker has already sent. */
const SENT = new Uint8Array()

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

  let worklet: CapturePort | undefined
  // A codec takes longer over speech, and a server could time that by how soon this thread answers it. So while
  // one is given blocks, the thread answers only as each begins.
  const isEncoding = (): boolean => pipeline.runsCodec && (worklet?.isCapturing ?? false)
  const lanes = new FecMultiplexer((bytes, arrival) => {
    const decoded = demultiplex(bytes, mixSizes, SIDE_STREAM?.format)
    if (typeof decoded !== 'string') {
      toReceiver({ type: 'frame', ...decoded })
      pipeline.handle({ type: 'headroom', ms: worklet?.updateHeadroom(arrival.lanes) ?? 0 })
      pipeline.handle({ type: 'arrival', header: decoded.frame, side: decoded.side })
      worklet?.follow(pipeline.nextFrame)
    }
    const header = bytes.slice(0, FRAME_HEADER_BYTES)
    postToPage({
      type: 'received',
      header,
      length: bytes.length,
      arrival: { ...arrival, busy: worklet?.load.busy },
    })
  }, isEncoding)

  function emit(event: PipelineEvent): void {
    if (event.type === 'frame' || event.type === 'side-frame') lanes.send(event.frame)
    // The screen shows the key that the voice is under, so a change of key does not wait.
    const serial = event.type === 'frame' ? event.serial : lastSerial
    postToPage('frame' in event ? { ...event, frame: SENT } : event, serial !== lastSerial)
    lastSerial = serial
  }

  function capture({ samples, sampleRate, postedAt }: Captured): void {
    lanes.acknowledge()
    pipeline.flush()
    const startedAt = postedAt - (1000 * samples.length) / sampleRate
    pipeline.push({ samples, sampleRate, stale: isStale(postedAt), startedAt })
    worklet?.follow(pipeline.nextFrame)
  }

  return (message) => {
    // A connection that closes must not leave its frames to be reported to the next.
    if (message.type === 'socket') flushToPage()
    if (message.type === 'start') mixSizes = suiteOf(message.settings).downSizes
    if (message.type === 'worklet') worklet = new CapturePort(message.port, capture)
    else if (message.type === 'lane')
      lanes.attach(
        message.lane,
        message.channel instanceof MessagePort ? new RelayedChannel(message.channel) : message.channel,
      )
    else if (message.type === 'socket') lanes.setSocket(message.address)
    else if (message.type === 'one-lane') lanes.useOneLane()
    else pipeline.handle(message)
  }
})
