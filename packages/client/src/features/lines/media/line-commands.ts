// What the page knows of a private line's sound. It loads neither Opus nor node-seal.
import { decodeLineFrame, isLineFrame, LINE_STEP_MS, type RetrievalMethod } from '@sotto/protocol'
import type { SideStreamFormat } from '../../../transport/demultiplex.ts'

/** In a line's frame, `epoch` is the round and `tick` is the subround, whose length depends on the round. */
export const LINE_FORMAT: SideStreamFormat = {
  batchMs: LINE_STEP_MS,
  ticksVaryByEpoch: true,
  matches: isLineFrame,
  decode: decodeLineFrame,
}

export interface CallKeys {
  send: Uint8Array
  receive: Uint8Array
}

export type LineCommand =
  /** Forgets all rounds and timing, but not the call. */
  | { type: 'stop' }
  | { type: 'round'; round: number; method: RetrievalMethod; mailboxes: number }
  /** The mailbox that this client asked for in that round, and the key that decrypts the answers. */
  | { type: 'query'; round: number; mailbox: number; key: Uint8Array }
  /** With no keys, there is no call. */
  | { type: 'call'; keys: CallKeys | undefined; muted: boolean }
