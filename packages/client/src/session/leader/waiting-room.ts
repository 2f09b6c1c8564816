import { equalBytes, hexToBytes, randomBytes } from '@noble/curves/utils.js'
import { randomId } from '@sotto/protocol'
import { hashOfKnock, openKnock, type VerifiedKnock } from '../join-handshake.ts'
import { type InviteLinks, nameHashOf } from '../leader-state.ts'
import type { LeaderOptions } from './leader-options.ts'

/** A knock that has not been decrypted yet, with the nonce that it answers. */
export interface SealedKnock {
  seat: number
  nonce: Uint8Array
  body: Uint8Array
  knockHash: Uint8Array
}

export interface OpenedKnock extends VerifiedKnock, SealedKnock {
  /** A server can give a seat's number to someone else, and nobody else ever has this one. */
  ticket: number
  nameHash: string
  /** The secret of the invite link that opened it. */
  secret: string
}

/** Holds those who are connected but not admitted: first until they knock, then until the host decides. */
export class WaitingRoom {
  readonly #options: LeaderOptions
  readonly #nonces = new Map<number, Uint8Array>()
  readonly #waiting = new Map<number, OpenedKnock>()
  /** Each leader counts from another thousand, so that a co-host's order cannot mean someone else to the next. */
  readonly #firstTicket = 1000 * (randomId() >>> 11)
  #lastTicket = this.#firstTicket

  constructor(options: LeaderOptions) {
    this.#options = options
  }

  get waiting(): OpenedKnock[] {
    return [...this.#waiting.values()]
  }

  get expectsKnock(): boolean {
    return this.#nonces.size > 0
  }

  greet(seat: number): void {
    const nonce = randomBytes(16)
    this.#nonces.set(seat, nonce)
    this.#options.send({ type: 'knock-request', seat, nonce })
  }

  /** Uses up the seat's nonce, so that a server cannot replay a knock. */
  acceptKnock(seat: number, body: Uint8Array): SealedKnock | undefined {
    const nonce = this.#nonces.get(seat)
    this.#nonces.delete(seat)
    return nonce && { seat, nonce, body, knockHash: hashOfKnock(body) }
  }

  /** Returns undefined if none of the links opens it, or its signature is wrong. */
  open(sealed: SealedKnock, links: InviteLinks): OpenedKnock | undefined {
    for (const secret of links.secrets) {
      const invite = { meeting: this.#options.meeting, secret: hexToBytes(secret) }
      const knock = openKnock(invite, sealed.nonce, sealed.body)
      if (knock)
        return { ...sealed, ...knock, secret, ticket: ++this.#lastTicket, nameHash: nameHashOf(knock) }
    }
    return undefined
  }

  keepWaiting(knock: OpenedKnock): void {
    this.#waiting.set(knock.seat, knock)
  }

  find(ticket: number): OpenedKnock | undefined {
    return this.waiting.find((knock) => knock.ticket === ticket)
  }

  /** Those who knocked no later than the holder of this ticket. */
  upTo(ticket: number): OpenedKnock[] {
    return ticket > this.#lastTicket ? [] : this.waiting.filter((knock) => knock.ticket <= ticket)
  }

  /** The same person's knocks from other seats. */
  othersBy({ seat, signingKey }: OpenedKnock): OpenedKnock[] {
    return this.waiting.filter((other) => other.seat !== seat && equalBytes(other.signingKey, signingKey))
  }

  release(seat: number): OpenedKnock | undefined {
    const knock = this.#waiting.get(seat)
    this.#waiting.delete(seat)
    this.#nonces.delete(seat)
    return knock
  }

  clear(): void {
    this.#waiting.clear()
    this.#nonces.clear()
  }
}
