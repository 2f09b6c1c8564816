import { LineReceiver, type LineStream, AudioReceiver } from '@sotto/client/media'
import { suiteOf } from '@sotto/he-wasm'
import type { Settings } from '@sotto/protocol'
import type { Playback } from '../audio/worklet-messages.ts'
import type { Dated, WorkletLine } from './messages.ts'
import { emit, isStale, serve } from './serve.ts'

serve<Dated | WorkletLine>(({ sibling }, cryptosystems) => {
  let receiver: AudioReceiver | undefined
  let worklet: MessagePort | undefined
  let streams = 0
  let stream = 0
  let lineStream: { of: LineStream; number: number } | undefined

  const line = new LineReceiver({
    emit,
    now: () => performance.now(),
    play(tick, samples, of) {
      if (lineStream?.of !== of) lineStream = { of, number: ++streams }
      const { shape, sampleRate } = of
      worklet?.postMessage({
        line: true,
        stream: lineStream.number,
        shape,
        sampleRate,
        tick,
        samples,
      } satisfies Playback)
    },
  })

  function start(settings: Settings): void {
    const { frameSamples, overlapSamples } = suiteOf(settings)
    const format = { shape: { frameSamples, overlapSamples }, sampleRate: settings.sampleRate }
    const play = (tick: number, samples: Float32Array): void =>
      worklet?.postMessage({ ...format, stream, tick, samples } satisfies Playback)
    stream = ++streams
    receiver?.close()
    receiver ??= new AudioReceiver({ cryptosystems, settings, now: () => performance.now(), emit, play })
  }

  function handle(command: Dated | WorkletLine): void {
    if (command.type === 'worklet') worklet = command.port
    else if (command.type === 'start') start(command.settings)
    else if (command.type === 'line') {
      if (command.command.type !== 'frame' || !isStale(command.at)) line.handle(command.command)
    } else if (command.type === 'frame' && isStale(command.at)) emit({ type: 'behind' })
    else receiver?.handle(command)
  }

  sibling.onmessage = ({ data }: MessageEvent<Dated>) => handle(data)
  return handle
})
