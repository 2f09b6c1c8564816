import { concatBytes } from '@noble/curves/utils.js'
import { bytes, DIAL_BYTES, DIALS_PER_MESSAGE, MAX_MAILBOXES, message } from '@sotto/protocol'

/** Everyone dials as a round begins. In a large meeting, sending it all at once would overflow a socket. */
const BATCHES_AT_ONCE = 16

/** The dials that one node passes to the others. */
export const DialBatch = message('dials', { dials: bytes(0, 2 ** 20) })

/** Collects dial messages, which go to everyone so that the server cannot tell whom they are for. */
export class DialBroadcastQueue {
  /** From this node's seats, and not yet passed to the other nodes. */
  readonly #local: Uint8Array[] = []
  readonly #unsent: Uint8Array[] = []

  add(dial: Uint8Array): void {
    this.#local.push(dial)
  }

  addFromNode(batch: Uint8Array): 'size' | void {
    if (batch.length % DIAL_BYTES !== 0 || this.#unsent.length >= MAX_MAILBOXES) return 'size'
    for (let at = 0; at < batch.length; at += DIAL_BYTES)
      this.#unsent.push(batch.subarray(at, at + DIAL_BYTES))
  }

  /** Queues this node's new dials for its own seats, and returns them in batches for the other nodes. */
  share(): Uint8Array[] {
    this.#unsent.push(...this.#local)
    return takeBatches(this.#local, Infinity)
  }

  /** Removes and returns the next batches to send to this node's seats. */
  nextBatches(): Uint8Array[] {
    return takeBatches(this.#unsent, BATCHES_AT_ONCE)
  }
}

function takeBatches(dials: Uint8Array[], max: number): Uint8Array[] {
  const length = Math.min(max, Math.ceil(dials.length / DIALS_PER_MESSAGE))
  return Array.from({ length }, () => concatBytes(...dials.splice(0, DIALS_PER_MESSAGE)))
}
