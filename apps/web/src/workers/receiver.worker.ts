// Runs the receiving half of the media pipeline, and posts what it decrypts straight to the audio worklet.
import { type Play, type PlayoutStream, ReceivePipeline, SIDE_STREAM } from '@sotto/client/media'
import type { Playback } from '../audio/worklet-messages.ts'
import type { ReceiverMessage } from './messages.ts'
import { isStale, postToPage, runMediaWorker } from './run-media-worker.ts'

runMediaWorker<ReceiverMessage>(({ sibling }, cryptosystems) => {
  let worklet: MessagePort | undefined

  /** An object's identity does not survive `postMessage`, so each new stream gets a number. */
  function playOn(track: Playback['track']): Play {
    let current: PlayoutStream | undefined
    let streamId = 0
    return (tick, samples, stream) => {
      if (stream !== current) streamId++
      const { shape, sampleRate } = (current = stream)
      worklet?.postMessage({ track, streamId, shape, sampleRate, tick, samples } satisfies Playback)
    }
  }

  const pipeline = new ReceivePipeline({
    cryptosystems,
    sideStream: SIDE_STREAM,
    now: () => performance.now(),
    emit: postToPage,
    play: playOn('mix'),
    playSide: playOn('side'),
  })

  function handle(message: ReceiverMessage): void {
    if (message.type === 'worklet') worklet = message.port
    else pipeline.handle(message, isStale(message.postedAt))
  }

  sibling.onmessage = ({ data }: MessageEvent<ReceiverMessage>) => handle(data)
  return handle
})
