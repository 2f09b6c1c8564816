import { hexToBytes } from '@noble/curves/utils.js'
import {
  inEnglish,
  type Order,
  type OrderBatch,
  orderTranscript,
  type PersonalNote,
  t,
  UserError,
  verify,
} from '@sotto/protocol'
import type { SeatedMember } from './roster.ts'

/** A server can hold back a status. An order that is older than this many snapshots, or 20 s, is refused. */
const FRESH_SNAPSHOTS = 40

type Answer = Extract<PersonalNote, { type: 'orders' }>

/**
 * Checks members' signed orders, and has each carried out once.
 * They wait for the next snapshot, or the server could tell by the timing whose status held an order.
 */
export class OrderInbox {
  readonly #meeting: Uint8Array
  readonly #carryOut: (order: Order, sender: SeatedMember) => void
  readonly #received = new Map<SeatedMember, OrderBatch>()
  readonly #answers = new WeakMap<SeatedMember, Answer>()

  constructor(meeting: Uint8Array, carryOut: (order: Order, sender: SeatedMember) => void) {
    this.#meeting = meeting
    this.#carryOut = carryOut
  }

  receive(sender: SeatedMember, batch: OrderBatch): void {
    this.#received.set(sender, batch)
  }

  /** `counter` is that of the last snapshot. */
  carryOutAll(counter: number, isPresent: (sender: SeatedMember) => boolean): [SeatedMember, Answer][] {
    const received = [...this.#received]
    this.#received.clear()
    return received.flatMap(([sender, batch]): [SeatedMember, Answer][] => {
      const answer = isPresent(sender) && this.#answer(sender, batch, counter)
      return answer ? [[sender, answer]] : []
    })
  }

  /** A batch that is repeated gets the same answer. */
  #answer(sender: SeatedMember, batch: OrderBatch, counter: number): Answer | undefined {
    const last = this.#answers.get(sender)
    if (last && batch.number <= last.number) return last
    const signed = orderTranscript(this.#meeting, sender.knockHash, batch)
    if (!verify(batch.signature, signed, hexToBytes(sender.record.signingKey))) return undefined
    const isFresh = counter - batch.shownBy <= FRESH_SNAPSHOTS
    const refusals = batch.orders.map((order) =>
      inEnglish(() =>
        isFresh ? this.#refusalOf(order, sender) : t('It reached the host too late. Try again.'),
      ),
    )
    const answer = { type: 'orders', number: batch.number, refusals } as const
    this.#answers.set(sender, answer)
    return answer
  }

  #refusalOf(order: Order, sender: SeatedMember): string {
    try {
      this.#carryOut(order, sender)
      return ''
    } catch (error) {
      if (!(error instanceof UserError)) throw error
      return error.message
    }
  }
}
