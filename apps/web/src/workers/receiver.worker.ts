// Runs the receiving half of the media pipeline, and posts what it decrypts straight to the audio worklet.
import '../polyfills.ts'
import { type Play, ReceivePipeline, SIDE_STREAM } from '@sotto/client/media'
import type { Playback } from '../audio/worklet-messages.ts'
import type { ReceiverMessage } from './messages.ts'
import { isStale, postToPage, runMediaWorker } from './run-media-worker.ts'

runMediaWorker<ReceiverMessage>((sibling, cryptosystems) => {
  let worklet: MessagePort | undefined
  const play: Play = (tick, samples, stream, lacksVoice) => {
    worklet?.postMessage({ tick, samples, stream, lacksVoice } satisfies Playback, [samples.buffer])
  }
  const now = (): number => performance.now()
  const pipeline = new ReceivePipeline({ cryptosystems, now, play, emit: postToPage }, SIDE_STREAM)

  function handle(message: ReceiverMessage): void {
    if (message.type !== 'worklet') return pipeline.handle(message, isStale(message.postedAt))
    worklet = message.port
    // The buffers that come back are only there to be collected.
    worklet.onmessage = () => {}
  }

  sibling.onmessage = ({ data }: MessageEvent<ReceiverMessage[]>) => data.forEach(handle)
  return handle
})
