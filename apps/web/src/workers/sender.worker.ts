import type { SenderCommand, PipelineEvent } from '@sotto/client'
import { FecMultiplexer, LineSender, AudioSender } from '@sotto/client/media'
import { suiteOf } from '@sotto/he-wasm'
import { decodeFrame, decodeLineFrame, isLineFrame } from '@sotto/protocol'
import type { Captured } from '../audio/worklet-messages.ts'
import type { CarrierCommand, Dated, ForLine, SenderEvent, WorkletLine } from './messages.ts'
import { isStale, serve } from './serve.ts'

const LEAD = { marginMs: 6 }

const report = (event: SenderEvent): void => postMessage(event)

serve<SenderCommand | CarrierCommand | ForLine | WorkletLine>(({ sibling }, cryptosystems) => {
  let sender: AudioSender | undefined
  let downBytes = 0
  const line = new LineSender({ sendAhead: LEAD, levelling: true, emit })

  const bundle = new FecMultiplexer((bytes, arrival) => {
    const frame = isLineFrame(bytes) ? decodeLineFrame(bytes) : decodeFrame(bytes, downBytes)
    if (typeof frame !== 'string' && isLineFrame(bytes)) {
      sibling.postMessage({ type: 'line', command: { type: 'frame', frame }, at: Date.now() } satisfies Dated)
      line.handle({ type: 'frame', frame })
    } else if (typeof frame !== 'string') {
      sibling.postMessage({ type: 'frame', frame, at: Date.now() } satisfies Dated)
      sender?.handle({ type: 'arrival', header: frame })
    }
    report({ type: 'received', bytes, arrival })
  })

  function emit(event: PipelineEvent): void {
    if (event.type === 'frame' || event.type === 'packet') bundle.send(event.frame)
    report(event)
  }

  function capture({ data: { samples, sampleRate, at } }: MessageEvent<Captured>): void {
    line.release()
    sender?.push(samples, sampleRate, isStale(at))
    line.push(samples, sampleRate, isStale(at))
  }

  return (command) => {
    switch (command.type) {
      case 'worklet':
        command.port.onmessage = capture
        return
      case 'lane':
        return bundle.attach(command.lane, command.channel)
      case 'one-lane':
        return bundle.useOneLane()
      case 'line':
        return line.handle(command.command)
      case 'start':
        downBytes = suiteOf(command.settings).downBytes
        sender?.close()
        sender = undefined
        if (command.settings.switchboard) return
        sender = new AudioSender({
          cryptosystems,
          settings: command.settings,
          sendAhead: LEAD,
          levelling: true,
          now: Date.now,
          emit,
        })
        return
      default:
        return sender?.handle(command)
    }
  }
})
