import { PIR_SCHEMES } from '@sotto/he-wasm/lines'
import type { ClientMessage, OfType, RetrievalMethod, ServerMessage } from '@sotto/protocol'
import type { CryptoWorker } from '../crypto-worker.ts'

export interface Round {
  number: number
  method: RetrievalMethod
  seats: number[]
}

type LineKey = Awaited<ReturnType<CryptoWorker['createLineKey']>>

/** One connection's retrieval keys and queries. A query is made when its first piece is asked for. */
export class PirQueries {
  readonly #cryptoWorker: () => CryptoWorker
  readonly #keys = new Map<RetrievalMethod, Promise<LineKey>>()
  #query: { round: Round; pieces: Promise<Uint8Array[]>; sent: Set<number> } | undefined

  constructor(cryptoWorker: () => CryptoWorker) {
    this.#cryptoWorker = cryptoWorker
  }

  keyFor(method: RetrievalMethod): Promise<LineKey> {
    if (PIR_SCHEMES[method].pieceBytes === 0)
      return Promise.resolve({ key: new Uint8Array(), rotationKeys: [] })
    if (!this.#keys.has(method)) this.#keys.set(method, this.#cryptoWorker().createLineKey(method))
    return this.#keys.get(method)!
  }

  has(round: Round): boolean {
    return this.#query?.round === round
  }

  make(round: Round, mailbox: number): void {
    const { method, seats } = round
    const pieces = this.keyFor(method).then(({ key }) =>
      this.#cryptoWorker().createQuery(method, key, mailbox, seats.length),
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
