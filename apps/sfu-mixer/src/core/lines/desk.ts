import { QUERY_PACE, type Retrieval, RETRIEVALS } from '@sotto/he-wasm/lines'
import type { QueriedMethod } from '@sotto/he-wasm/mixer/lines'
import type { ClientMessage, LineRefusal, OfType, QueryPart, ServerMessage } from '@sotto/protocol'
import type { Clerk } from './clerk.ts'
import type { Round } from './round.ts'

type Progress = Record<QueryPart, { asked: number; taken: number }> & { inForce: boolean }

/**
 * Collects the queries of one method. It asks for each piece, so that a client's uplink is never flooded, and no client
 * chooses when it sends. A query that does not come in time leaves the last one in force.
 */
export class Desk {
  readonly clerk: Clerk
  readonly #retrieval: Retrieval
  readonly #seats = new Map<number, Progress>()

  constructor(method: QueriedMethod, clerk: Clerk) {
    this.clerk = clerk
    this.#retrieval = RETRIEVALS[method]
  }

  canAnswer(seat: number): boolean {
    const progress = this.#seats.get(seat)
    return progress !== undefined && progress.inForce && progress.keys.taken === this.#retrieval.keyPieces
  }

  /** What to ask of a seat at this time. A query goes up as late as it can, to follow the latest hellos. */
  asks(seat: number, next: Round, at: number): ServerMessage[] {
    const progress = this.#seats.get(seat) ?? { keys: none(), query: none(), inForce: false }
    this.#seats.set(seat, progress)
    const { apartMs, spareMs } = QUERY_PACE
    const pieces = this.#retrieval.queryPieces(next.seats.size)
    const ask = (part: QueryPart): ServerMessage => ({
      type: 'ask-query',
      round: next.number,
      part,
      index: progress[part].asked++,
    })
    const piecesLeft = pieces - progress.query.asked
    if (piecesLeft > 0 && at >= next.startsAt - spareMs - (piecesLeft - 1) * apartMs) return [ask('query')]
    return progress.keys.asked < this.#retrieval.keyPieces && at % apartMs === 0 ? [ask('keys')] : []
  }

  take(
    seat: number,
    next: Round,
    { round, part, index, body }: OfType<ClientMessage, 'query'>,
  ): LineRefusal | void {
    const progress = this.#seats.get(seat)?.[part]
    if (index !== progress?.taken || index >= progress.asked || (part === 'query' && round !== next.number))
      return 'turn'
    if (body.length !== this.#retrieval.pieceBytes) return 'size'
    if (!this.#retrieval.inRange(part, index, body)) return 'range'
    progress.taken++
    this.clerk.take(seat, part, index, body)
  }

  begin(round: Round): void {
    for (const [seat, progress] of this.#seats) {
      if (progress.query.taken === this.#retrieval.queryPieces(round.seats.size)) {
        this.clerk.commit(seat)
        progress.inForce = true
      }
      progress.query = none()
    }
  }

  remove(seat: number): void {
    if (this.#seats.delete(seat)) this.clerk.remove(seat)
  }
}

const none = (): Progress['query'] => ({ asked: 0, taken: 0 })
