import { equalBytes, hexToBytes, randomBytes } from '@noble/curves/utils.js'
import type { Knock, LeaderMessage } from '@sotto/protocol'
import { type KnockContext, hashOfKnock, openKnock } from '../join-handshake.ts'
import { type InviteLinks, nameHashOf } from '../leader-state.ts'

/** A knock that answers a greeting, and has yet to be opened. */
export interface SealedKnock {
  seat: number
  nonce: Uint8Array
  body: Uint8Array
  knockHash: Uint8Array
}

export interface OpenedKnock extends Knock, KnockContext, SealedKnock {
  nameHash: string
  /** That of the link which they came by. */
  secret: string
}

/** The people who are connected but not let in: those who have been greeted, and those who wait. */
export class WaitingRoom {
  readonly #meeting: Uint8Array
  readonly #send: (message: LeaderMessage) => void
  readonly #nonces = new Map<number, Uint8Array>()
  readonly #waiting = new Map<number, OpenedKnock>()

  constructor(meeting: Uint8Array, send: (message: LeaderMessage) => void) {
    this.#meeting = meeting
    this.#send = send
  }

  get waiting(): OpenedKnock[] {
    return [...this.#waiting.values()]
  }

  /** Whether someone has been greeted and has yet to knock. */
  get expectsKnock(): boolean {
    return this.#nonces.size > 0
  }

  greet(seat: number): void {
    const nonce = randomBytes(16)
    this.#nonces.set(seat, nonce)
    this.#send({ type: 'knock-request', seat, nonce })
  }

  /** A greeting is good for one knock. */
  answer(seat: number, body: Uint8Array): SealedKnock | undefined {
    const nonce = this.#nonces.get(seat)
    this.#nonces.delete(seat)
    return nonce && { seat, nonce, body, knockHash: hashOfKnock(body) }
  }

  /** Nothing if no link that this leader knows opens it. */
  open(sealed: SealedKnock, links: InviteLinks): OpenedKnock | undefined {
    for (const secret of links.secrets) {
      const knock = openKnock(
        { meeting: this.#meeting, secret: hexToBytes(secret) },
        sealed.nonce,
        sealed.body,
      )
      if (knock) return { ...sealed, ...knock, secret, nameHash: nameHashOf(knock) }
    }
    return undefined
  }

  /** Gives the same person's earlier visit, if it was still waiting. */
  keepWaiting(visitor: OpenedKnock): OpenedKnock | undefined {
    const earlier = this.waiting.find(({ signingKey }) => equalBytes(signingKey, visitor.signingKey))
    if (earlier) this.#waiting.delete(earlier.seat)
    this.#waiting.set(visitor.seat, visitor)
    return earlier?.seat === visitor.seat ? undefined : earlier
  }

  /** Takes a seat away from the door, and gives whoever waited there. */
  release(seat: number): OpenedKnock | undefined {
    const visitor = this.#waiting.get(seat)
    this.#waiting.delete(seat)
    this.#nonces.delete(seat)
    return visitor
  }

  clear(): void {
    this.#waiting.clear()
    this.#nonces.clear()
  }
}
