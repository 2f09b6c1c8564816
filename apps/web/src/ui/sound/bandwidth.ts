import { suiteOf } from '@sotto/he-wasm'
import { FRAME_HEADER_BYTES, type Settings } from '@sotto/protocol'
import { formatFixed } from '../common/index.ts'

/** The bandwidth that each person needs with no packet loss, in Mbit/s. */
export function bandwidthOf(settings: Settings): { up: string; down: string } {
  const { upBytes, downBytes } = suiteOf(settings)
  const megabits = (bodyBytes: number): string =>
    formatFixed(((FRAME_HEADER_BYTES + bodyBytes) * 8) / settings.batchMs / 1000, 2)
  return { up: megabits(upBytes), down: megabits(downBytes) }
}
