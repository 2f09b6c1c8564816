import { suiteOf } from '@sotto/he-wasm'
import { FRAME_HEADER_BYTES, type Settings } from '@sotto/protocol'
import type { FrameBytes } from './client-transport.ts'

export function frameBytesOf(settings: Settings): FrameBytes {
  const { upBytes, downBytes } = suiteOf(settings)
  return { up: FRAME_HEADER_BYTES + upBytes, down: FRAME_HEADER_BYTES + downBytes }
}
