// Messages between the main thread and a thread for private lines. A job is one meeting's responder.
import type { QueriedMethod } from '@sotto/he-wasm/mixer/lines'
import type { QueryPart } from '@sotto/protocol'

export type Command =
  | { type: 'open'; method: QueriedMethod }
  | { type: 'piece'; piece: [seat: number, part: QueryPart, index: number, bytes: Uint8Array] }
  | { type: 'commit' | 'remove'; seat: number }
  | { type: 'serve'; mailboxes: Uint8Array; seats: readonly number[] }
  | { type: 'close' }

/** Each answer is sent as soon as it is ready, since one of FastPIR's takes tens of milliseconds. */
export interface Reply {
  job: number
  seat: number
  answer: Uint8Array
  last: boolean
}
