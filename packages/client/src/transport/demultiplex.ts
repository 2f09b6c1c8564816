import { decodeFrame, type DecodeFailure, type Frame } from '@sotto/protocol'

export interface StreamTiming {
  /** The shortest time between two frames. */
  batchMs: number
  /** Ticks of different epochs cannot be compared, so a jump between them is no loss. */
  ticksVaryByEpoch?: boolean
}

/** What the transport must know about a second stream of frames that shares the data channels with the mix. */
export interface SideStreamFormat extends StreamTiming {
  matches(bytes: Uint8Array): boolean
  decode(bytes: Uint8Array): Frame | DecodeFailure
}

/** Decodes a frame from the server, and says which stream it belongs to. A mix's body has one of `mixSizes`. */
export function demultiplex(
  bytes: Uint8Array,
  mixSizes: readonly number[],
  sideFormat: SideStreamFormat | undefined,
): { frame: Frame; side: boolean } | DecodeFailure {
  const side = sideFormat?.matches(bytes) ?? false
  const frame = side ? sideFormat!.decode(bytes) : decodeFrame(bytes, ...mixSizes)
  return typeof frame === 'string' ? frame : { frame, side }
}
