// libopus is loaded only when a meeting has private lines.
import { LINE_SAMPLE_RATE } from '@sotto/protocol'
import type { OpusDecoderHandle, OpusEncoderHandle } from 'libopus-wasm'

export type { OpusDecoderHandle, OpusEncoderHandle }

const MONO = { channels: 1, sampleRate: LINE_SAMPLE_RATE } as const
/** Everyone encodes all the time, and libopus's highest setting takes twice as long for 0.1 more PESQ. */
const COMPLEXITY = 5

export async function openEncoder(): Promise<OpusEncoderHandle> {
  const { Application, createEncoder, Signal } = await import('libopus-wasm')
  return createEncoder({
    ...MONO,
    application: Application.Voip,
    signal: Signal.Voice,
    vbr: false,
    complexity: COMPLEXITY,
  })
}

export async function openDecoder(): Promise<OpusDecoderHandle> {
  return (await import('libopus-wasm')).createDecoder(MONO)
}
