import { PIR_SCHEMES } from '@sotto/he-wasm/lines'
import type { ClientMessage, OfType, RetrievalMethod, ServerMessage } from '@sotto/protocol'
import type { LineJobs, PirKey } from './line-jobs.ts'

export interface Round {
  number: number
  method: RetrievalMethod
  seats: number[]
}

/** Makes one connection's keys and queries for private information retrieval (PIR), when first needed. */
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

  create(round: Round, mailbox: number): void {
    const { method, seats } = round
    const pieces = this.keyFor(method).then(({ key }) =>
      this.#jobs.createQuery(method, key, mailbox, seats.length),
    )
    this.#query = { round, pieces, sent: new Set() }
  }

  /** Undefined if there is no such piece. Each piece of a query is returned only once. */
  async piece(
    round: Round,
    request: OfType<ServerMessage, 'line-query-request'>,
  ): Promise<ClientMessage | undefined> {
    if (request.part === 'query') {
      const sent = this.#query?.sent
      const count = PIR_SCHEMES[round.method].queryPieces(round.seats.length)
      if (!sent || sent.has(request.index) || request.index >= count) return undefined
      sent.add(request.index)
    }
    const pieces =
      request.part === 'keys' ? (await this.keyFor(round.method)).rotationKeys : await this.#query?.pieces
    const body = pieces?.[request.index]
    return body && { ...request, type: 'line-query', body }
  }
}
