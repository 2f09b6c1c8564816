import { PIR_SCHEMES, type PirScheme, QUERY_PACE } from '@sotto/he-wasm/lines'
import type { QueriedMethod } from '@sotto/he-wasm/mixer/lines'
import type { ClientMessage, LineRefusal, OfType, ServerMessage } from '@sotto/protocol'
import type { PirEngine } from './pir-engine.ts'
import type { Round } from './round.ts'

interface Upload {
  requested: number
  received: number
}

interface Progress {
  keys: Upload
  /** The newest query that was requested, until it takes effect. */
  query?: Upload & { round: number; pieces: number }
  /** Whether some query has taken effect. */
  hasQuery?: true
}

/**
 * Collects the seats' PIR queries for one retrieval method. The server requests each piece, so no uplink is
 * flooded and no client chooses when it sends. While a query is late, the previous one stays in effect.
 */
export class QueryCollector {
  readonly engine: PirEngine
  readonly #scheme: PirScheme
  readonly #seats = new Map<number, Progress>()
  #currentRound = 0

  constructor(method: QueriedMethod, engine: PirEngine) {
    this.engine = engine
    this.#scheme = PIR_SCHEMES[method]
  }

  canAnswer(seat: number): boolean {
    const progress = this.#seats.get(seat)
    return progress?.hasQuery === true && progress.keys.received === this.#scheme.keyPieces
  }

  /** The piece to request now, if any. A query is requested late, so that it reflects the latest dials. */
  nextRequest(seat: number, next: Round, at: number): ServerMessage | undefined {
    const progress: Progress = this.#seats.get(seat) ?? { keys: { requested: 0, received: 0 } }
    this.#seats.set(seat, progress)
    const { apartMs, spareMs } = QUERY_PACE
    const round = next.number
    const pieces = this.#scheme.queryPieces(next.seats.size)
    const query =
      progress.query?.round === round ? progress.query : { round, pieces, requested: 0, received: 0 }
    const piecesLeft = pieces - query.requested
    if (piecesLeft > 0 && at >= next.startsAt - spareMs - (piecesLeft - 1) * apartMs) {
      progress.query = query
      return { type: 'line-query-request', round, part: 'query', index: query.requested++ }
    }
    if (progress.keys.requested >= this.#scheme.keyPieces || at % apartMs !== 0) return undefined
    return { type: 'line-query-request', round, part: 'keys', index: progress.keys.requested++ }
  }

  receive(seat: number, piece: OfType<ClientMessage, 'line-query'>): LineRefusal | void {
    const { round, part, index, body } = piece
    const progress = this.#seats.get(seat)
    const upload = part === 'keys' || progress?.query?.round === round ? progress?.[part] : undefined
    if (index !== upload?.received || index >= upload.requested) return 'turn'
    if (body.length !== this.#scheme.pieceBytes) return 'size'
    if (!this.#scheme.inRange(part, index, body)) return 'range'
    upload.received++
    this.engine.addPiece(seat, part, index, body)
    this.#commitIfDue(seat, progress!)
  }

  begin({ number }: Round): void {
    this.#currentRound = number
    for (const [seat, progress] of this.#seats) this.#commitIfDue(seat, progress)
  }

  remove(seat: number): void {
    if (this.#seats.delete(seat)) this.engine.remove(seat)
  }

  #commitIfDue(seat: number, progress: Progress): void {
    const { query } = progress
    if (!query || query.received < query.pieces || query.round > this.#currentRound) return
    this.engine.commit(seat)
    progress.query = undefined
    progress.hasQuery = true
  }
}
