import { QUERY_PACE, type PirScheme, PIR_SCHEMES } from '@sotto/he-wasm/lines'
import type { QueriedMethod } from '@sotto/he-wasm/mixer/lines'
import type { ClientMessage, LineRefusal, OfType, ServerMessage } from '@sotto/protocol'
import type { PirEngine } from './pir-engine.ts'
import type { Round } from './round.ts'

interface Upload {
  asked: number
  taken: number
}

interface Progress {
  keys: Upload
  /** The last that was asked for, until it is in force. */
  query: (Upload & { round: number; pieces: number }) | undefined
  inForce: boolean
}

/**
 * Collects the queries of one method. It asks for each piece, so that a client's uplink is never flooded, and no client
 * chooses when it sends. A query that is late leaves the last one in force until it has come.
 */
export class QueryCollector {
  readonly clerk: PirEngine
  readonly #retrieval: PirScheme
  readonly #seats = new Map<number, Progress>()
  #begun = 0

  constructor(method: QueriedMethod, clerk: PirEngine) {
    this.clerk = clerk
    this.#retrieval = PIR_SCHEMES[method]
  }

  canAnswer(seat: number): boolean {
    const progress = this.#seats.get(seat)
    return progress !== undefined && progress.inForce && progress.keys.taken === this.#retrieval.keyPieces
  }

  /** What to ask of a seat at this time. A query goes up as late as it can, to follow the latest dials. */
  askOf(seat: number, next: Round, at: number): ServerMessage | undefined {
    const progress = this.#seats.get(seat) ?? {
      keys: { asked: 0, taken: 0 },
      query: undefined,
      inForce: false,
    }
    this.#seats.set(seat, progress)
    const { apartMs, spareMs } = QUERY_PACE
    const round = next.number
    const pieces = this.#retrieval.queryPieces(next.seats.size)
    const query = progress.query?.round === round ? progress.query : { round, pieces, asked: 0, taken: 0 }
    const piecesLeft = pieces - query.asked
    if (piecesLeft > 0 && at >= next.startsAt - spareMs - (piecesLeft - 1) * apartMs) {
      progress.query = query
      return { type: 'line-query-request', round, part: 'query', index: query.asked++ }
    }
    const keysDue = progress.keys.asked < this.#retrieval.keyPieces && at % apartMs === 0
    return keysDue
      ? { type: 'line-query-request', round, part: 'keys', index: progress.keys.asked++ }
      : undefined
  }

  take(seat: number, { round, part, index, body }: OfType<ClientMessage, 'line-query'>): LineRefusal | void {
    const progress = this.#seats.get(seat)
    const upload = part === 'keys' || progress?.query?.round === round ? progress?.[part] : undefined
    if (index !== upload?.taken || index >= upload.asked) return 'turn'
    if (body.length !== this.#retrieval.pieceBytes) return 'size'
    if (!this.#retrieval.inRange(part, index, body)) return 'range'
    upload.taken++
    this.clerk.addPiece(seat, part, index, body)
    this.#commitIfDue(seat, progress!)
  }

  begin({ number }: Round): void {
    this.#begun = number
    for (const [seat, progress] of this.#seats) this.#commitIfDue(seat, progress)
  }

  remove(seat: number): void {
    if (this.#seats.delete(seat)) this.clerk.remove(seat)
  }

  #commitIfDue(seat: number, progress: Progress): void {
    const { query } = progress
    if (!query || query.taken < query.pieces || query.round > this.#begun) return
    this.clerk.commit(seat)
    progress.query = undefined
    progress.inForce = true
  }
}
