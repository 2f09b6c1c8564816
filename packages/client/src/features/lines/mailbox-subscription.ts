import { canServe, PIR_SCHEMES, QUERY_PACE } from '@sotto/he-wasm/lines'
import {
  type ClientMessage,
  type OfType,
  type RetrievalMethod,
  roundMsOf,
  type ServerMessage,
  unpackSeats,
} from '@sotto/protocol'
import type { FeatureContext } from '../feature-context.ts'
import type { LineJobs, PirKey } from './line-jobs.ts'
import type { LineCommand } from './media/line-commands.ts'
import type { WorkRateLimiter } from './media/work-rate-limiter.ts'

/** After a stall, this many rounds' worth of work may be done at once, beyond the round that is due. */
export const BURST_ROUNDS = 2

export interface MailboxSubscriptionOptions extends Pick<FeatureContext, 'seat' | 'now' | 'send' | 'track'> {
  jobs: LineJobs
  limiters: Record<'rounds' | 'keys', WorkRateLimiter>
  /** Nothing is sent before this resolves. */
  ready: Promise<void>
  toLine: (command: LineCommand) => void
  peerSeat: () => number | undefined
  nextDial: () => Promise<ClientMessage>
  /** Called after each reply, and after each dial message, once work can no longer delay it. */
  replied: () => void
  dialled: () => void
}

type QueryRequest = OfType<ServerMessage, 'line-query-request'>

interface Round {
  number: number
  method: RetrievalMethod
  seats: number[]
  /** The seat whose mailbox this client reads in that round. */
  readSeat?: number
  /** The server announced it sooner than an honest one would, so it gets no dial message and no query. */
  tooSoon: boolean
  query?: { pieces: Promise<Uint8Array[]>; sent: Set<number> }
}

/**
 * Answers the server's rounds on one connection, each with a dial message and a query for private information
 * retrieval (PIR). It sends only when asked, no faster than an honest server would ask, and exactly the same
 * in a call as out of one.
 */
export class MailboxSubscription {
  current: Round | undefined
  next: Round | undefined
  readonly #options: MailboxSubscriptionOptions
  readonly #keys = new Map<RetrievalMethod, Promise<PirKey>>()
  /** Replies leave in the order in which they were asked for. */
  #replies: Promise<void>
  #closed = false

  constructor(options: MailboxSubscriptionOptions) {
    this.#options = options
    this.#replies = options.ready
  }

  /** The server describes the next round as the current one begins. */
  handleRound({ round: number, method, seats }: OfType<ServerMessage, 'line-round'>): boolean {
    const { limiters, toLine, now, track, nextDial, dialled } = this.#options
    const next = { number, method, seats: unpackSeats(seats), tooSoon: false }
    if (number <= (this.next?.number ?? 0) || !canServe(method, next.seats.length)) return false
    this.current = this.next
    this.next = next
    toLine({ type: 'round', round: number, method, mailboxes: next.seats.length })
    const roundMs = roundMsOf(next.seats.length)
    next.tooSoon = !limiters.rounds.allows(now(), roundMs, BURST_ROUNDS * roundMs)
    if (next.tooSoon) return true
    this.#reply(nextDial())
    track(this.#replies.then(dialled))
    return true
  }

  handleQueryRequest(request: QueryRequest): boolean {
    const { next } = this
    if (next?.number !== request.round) return false
    if (request.part === 'query' ? next.tooSoon : !this.#maySendKeyPiece(next)) return false
    this.#reply(this.#piece(next, request))
    return true
  }

  /** If clients download all mailboxes, there is no query to wait for, and a call is heard at once. */
  followPeer(): void {
    for (const round of [this.current, this.next])
      if (round && PIR_SCHEMES[round.method].pieceBytes === 0 && round.readSeat !== this.#wantedSeat(round))
        this.#chooseMailbox(round)
  }

  close(): void {
    this.#options.toLine({ type: 'stop' })
    this.#closed = true
  }

  /** The server never asks again for a piece that was skipped, so a burst of all of them is allowed. */
  #maySendKeyPiece({ method }: Round): boolean {
    const { limiters, now } = this.#options
    const { apartMs } = QUERY_PACE
    return limiters.keys.allows(now(), apartMs, PIR_SCHEMES[method].keyPieces * apartMs)
  }

  #keyFor(method: RetrievalMethod): Promise<PirKey> {
    if (PIR_SCHEMES[method].pieceBytes === 0)
      return Promise.resolve({ key: new Uint8Array(), rotationKeys: [] })
    if (!this.#keys.has(method)) this.#keys.set(method, this.#options.jobs.createKey(method))
    return this.#keys.get(method)!
  }

  /** A query is made when its first piece is asked for, and each of its pieces is sent only once. */
  async #piece(round: Round, request: QueryRequest): Promise<ClientMessage | undefined> {
    const { method, seats } = round
    const { part, index } = request
    if (part === 'query') {
      const { sent } = (round.query ??= { pieces: this.#createQuery(round), sent: new Set() })
      if (sent.has(index) || index >= PIR_SCHEMES[method].queryPieces(seats.length)) return undefined
      sent.add(index)
    }
    const pieces = part === 'keys' ? (await this.#keyFor(method)).rotationKeys : await round.query!.pieces
    const body = pieces[index]
    return body && { ...request, type: 'line-query', body }
  }

  async #createQuery(round: Round): Promise<Uint8Array[]> {
    const mailbox = this.#chooseMailbox(round)
    const { key } = await this.#keyFor(round.method)
    return this.#options.jobs.createQuery(round.method, key, mailbox, round.seats.length)
  }

  /** An idle client reads its own mailbox. So does one whose peer has no mailbox in that round. */
  #wantedSeat({ seats }: Round): number {
    const peer = this.#options.peerSeat()
    return peer !== undefined && seats.includes(peer) ? peer : this.#options.seat()
  }

  /** Returns the mailbox to read in that round, and gives the receiver the key that decrypts the answers. */
  #chooseMailbox(round: Round): number {
    const { toLine, track } = this.#options
    round.readSeat = this.#wantedSeat(round)
    const mailbox = Math.max(0, round.seats.indexOf(round.readSeat))
    track(
      this.#keyFor(round.method).then(({ key }) => {
        if (!this.#closed) toLine({ type: 'query', round: round.number, mailbox, key })
      }),
    )
    return mailbox
  }

  #reply(pending: Promise<ClientMessage | undefined>): void {
    const { send, track, replied } = this.#options
    this.#replies = Promise.all([pending, this.#replies]).then(([message]) => {
      if (message && !this.#closed) send(message)
      replied()
    })
    track(this.#replies)
  }
}
