import { suiteOf } from '@sotto/he-wasm'
import { FRAME_HEADER_BYTES, type Settings } from '@sotto/protocol'

/** The fixed size of a meeting's frames in each direction, header included. */
export interface FrameBytes {
  up: number
  down: number
}

export function frameBytesOf(settings: Settings): FrameBytes {
  const { upBytes, downBytes } = suiteOf(settings)
  return { up: FRAME_HEADER_BYTES + upBytes, down: FRAME_HEADER_BYTES + downBytes }
}
