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

/** A server can hold back a status. An order is refused if its signer's last snapshot is older than this. */
const FRESH_MS = 20_000

type Answer = Extract<PersonalNote, { type: 'orders' }>

/**
 * Checks members' signed orders, and has each carried out once.
 * They wait for the next snapshot, or the server could tell by the timing whose status held an order.
 */
export class OrderInbox {
  readonly #meeting: Uint8Array
  readonly #carryOut: (order: Order, sender: SeatedMember) => void
  readonly #received = new Map<SeatedMember, OrderBatch>()
  /** When recent snapshots were asked for, each with the counter of the one before. */
  #recent: { counter: number; at: number }[] = []
  readonly #answers = new WeakMap<SeatedMember, Answer>()

  constructor(meeting: Uint8Array, carryOut: (order: Order, sender: SeatedMember) => void) {
    this.#meeting = meeting
    this.#carryOut = carryOut
  }

  receive(sender: SeatedMember, batch: OrderBatch): void {
    this.#received.set(sender, batch)
  }

  /** `counter` is that of the last snapshot. */
  carryOutAll(
    counter: number,
    now: number,
    isPresent: (sender: SeatedMember) => boolean,
  ): [SeatedMember, Answer][] {
    this.#recent = [...this.#recent, { counter, at: now }].filter(({ at }) => now - at <= FRESH_MS)
    const received = [...this.#received]
    this.#received.clear()
    return received.flatMap(([sender, batch]): [SeatedMember, Answer][] => {
      const answer = isPresent(sender) && this.#answer(sender, batch)
      return answer ? [[sender, answer]] : []
    })
  }

  /** A batch that is repeated gets the same answer. */
  #answer(sender: SeatedMember, batch: OrderBatch): Answer | undefined {
    const last = this.#answers.get(sender)
    if (last && batch.number <= last.number) return last
    const signed = orderTranscript(this.#meeting, sender.knockHash, batch)
    if (!verify(batch.signature, signed, hexToBytes(sender.record.signingKey))) return undefined
    const isFresh = batch.shownBy > this.#recent[0]!.counter
    const refusals = batch.orders.map((order) =>
      inEnglish(() =>
        isFresh ? this.#refusalOf(order, sender) : t('It reached the host too late. Try again.'),
      ),
    )
    const answer: Answer = {
      type: 'orders',
      number: batch.number,
      refusals: [...new Set(refusals.filter(Boolean))],
    }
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
