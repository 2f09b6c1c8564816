import { PIR_SCHEMES } from '@sotto/he-wasm/lines'
import type { ClientMessage, OfType, RetrievalMethod, ServerMessage } from '@sotto/protocol'
import type { LineJobs, PirKey } from './line-jobs.ts'

export interface Round {
  number: number
  method: RetrievalMethod
  seats: number[]
}

/** One connection's retrieval keys and queries. A query is made when its first piece is asked for. */
export class PirQueries {
  readonly #jobs: LineJobs
  readonly #keys = new Map<RetrievalMethod, Promise<PirKey>>()
  #query: { round: Round; pieces: Promise<Uint8Array[]>; sent: Set<number> } | undefined

  constructor(jobs: LineJobs) {
    this.#jobs = jobs
  }

  keyFor(method: RetrievalMethod): Promise<PirKey> {
    if (PIR_SCHEMES[method].pieceBytes === 0)
      return Promise.resolve({ key: new Uint8Array(), rotationKeys: [] })
    if (!this.#keys.has(method)) this.#keys.set(method, this.#jobs.createKey(method))
    return this.#keys.get(method)!
  }

  has(round: Round): boolean {
    return this.#query?.round === round
  }

  make(round: Round, mailbox: number): void {
    const { method, seats } = round
    const pieces = this.keyFor(method).then(({ key }) =>
      this.#jobs.createQuery(method, key, mailbox, seats.length),
    )
    this.#query = { round, pieces, sent: new Set() }
  }

  /** Nothing if there is no such piece. Each piece of a query is given once. */
  async piece(
    round: Round,
    ask: OfType<ServerMessage, 'line-query-request'>,
  ): Promise<ClientMessage | undefined> {
    if (ask.part === 'query') {
      const sent = this.#query?.sent
      if (
        !sent ||
        sent.has(ask.index) ||
        ask.index >= PIR_SCHEMES[round.method].queryPieces(round.seats.length)
      )
        return undefined
      sent.add(ask.index)
    }
    const pieces =
      ask.part === 'keys' ? (await this.keyFor(round.method)).rotationKeys : await this.#query?.pieces
    const body = pieces?.[ask.index]
    return body && { ...ask, type: 'line-query', body }
  }
}
