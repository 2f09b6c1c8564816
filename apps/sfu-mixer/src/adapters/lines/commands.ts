// What passes between the main thread and a thread for private lines. A *part* is one meeting's responder.
import type { QueriedMethod } from '@sotto/he-wasm/mixer/lines'
import type { QueryPart } from '@sotto/protocol'

export type Command = { part: number } & (
  | { type: 'open'; method: QueriedMethod }
  | { type: 'take'; piece: [seat: number, part: QueryPart, index: number, bytes: Uint8Array] }
  | { type: 'commit' | 'remove'; seat: number }
  | { type: 'serve'; mailboxes: Uint8Array; seats: readonly number[] }
  | { type: 'close' }
)

/** Each answer leaves as soon as it is made, since FastPIR's are tens of milliseconds apart. */
export interface Reply {
  part: number
  seat: number
  answer: Uint8Array
  last: boolean
}
