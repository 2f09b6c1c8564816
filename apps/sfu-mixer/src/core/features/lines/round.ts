import { methodFor } from '@sotto/he-wasm/lines'
import { type RetrievalMethod, roundMsOf, subroundMsOf } from '@sotto/protocol'

/** A period with a fixed set of mailboxes. Times are in milliseconds since the meeting's tick 0. */
export interface Round {
  readonly number: number
  readonly method: RetrievalMethod
  readonly subroundMs: number
  /** In ascending order, which is also the order of their mailboxes. */
  readonly seats: ReadonlySet<number>
  readonly startsAt: number
}

/** A round starts at a multiple of its length, so the nodes of a cluster align without coordinating. */
export function planRound(
  number: number,
  seats: number[],
  wanted: RetrievalMethod | undefined,
  at: number,
): Round {
  const method = methodFor(seats.length, wanted)
  const lengthMs = roundMsOf(seats.length)
  return {
    number,
    method,
    subroundMs: subroundMsOf(method),
    seats: new Set(seats.toSorted((a, b) => a - b)),
    startsAt: Math.ceil(at / lengthMs + 1) * lengthMs,
  }
}
