import { equalBytes, hexToBytes, randomBytes } from '@noble/curves/utils.js'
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
  nameHash: string
  /** The secret of the invite link that opened it. */
  secret: string
}

/** Holds those who are connected but not admitted: first until they knock, then until the host decides. */
export class WaitingRoom {
  readonly #options: LeaderOptions
  readonly #nonces = new Map<number, Uint8Array>()
  readonly #waiting = new Map<number, OpenedKnock>()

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
      if (knock) return { ...sealed, ...knock, secret, nameHash: nameHashOf(knock) }
    }
    return undefined
  }

  /** Returns the same person's earlier knock, if that was still waiting in another seat. */
  keepWaiting(knock: OpenedKnock): OpenedKnock | undefined {
    const earlier = this.waiting.find(({ signingKey }) => equalBytes(signingKey, knock.signingKey))
    if (earlier) this.#waiting.delete(earlier.seat)
    this.#waiting.set(knock.seat, knock)
    return earlier?.seat === knock.seat ? undefined : earlier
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
