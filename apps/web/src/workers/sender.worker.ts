import type { SenderCommand, VoiceEvent } from '@sotto/client'
import { Bundle, Sender } from '@sotto/client/voice'
import { suiteOf } from '@sotto/he-wasm'
import { decodeFrame } from '@sotto/protocol'
import type { Captured } from '../audio/worklet-messages.ts'
import type { CarrierCommand, Dated, SenderEvent, WorkletLine } from './messages.ts'
import { isStale, serve } from './serve.ts'

const LEAD = { marginMs: 6 }

const report = (event: SenderEvent): void => postMessage(event)

serve<SenderCommand | CarrierCommand | WorkletLine>(({ sibling }, cryptosystems) => {
  let sender: Sender | undefined
  let downBytes = 0

  const bundle = new Bundle((bytes, arrival) => {
    const frame = decodeFrame(bytes, downBytes)
    if (typeof frame !== 'string') {
      sibling.postMessage({ type: 'frame', frame, at: Date.now() } satisfies Dated)
      sender?.handle({ type: 'arrival', header: frame })
    }
    report({ type: 'received', bytes, arrival })
  })

  function emit(event: VoiceEvent): void {
    if (event.type === 'frame') bundle.send(event.frame)
    report(event)
  }

  function capture({ data: { samples, sampleRate, at } }: MessageEvent<Captured>): void {
    sender?.push(samples, sampleRate, isStale(at))
  }

  return (command) => {
    switch (command.type) {
      case 'worklet':
        command.port.onmessage = capture
        return
      case 'lane':
        return bundle.attach(command.lane, command.channel)
      case 'one-lane':
        return bundle.useOne()
      case 'start':
        downBytes = suiteOf(command.settings).downBytes
        sender?.close()
        sender = new Sender({
          cryptosystems,
          settings: command.settings,
          lead: LEAD,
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
