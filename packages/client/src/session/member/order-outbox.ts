import {
  LIMITS,
  type Order,
  type OrderBatch,
  ORDERS_BYTES,
  orderTranscript,
  pack,
  type PersonalNote,
  type Signer,
  t,
  UserError,
} from '@sotto/protocol'

/** A batch that has had no answer after this many more statuses is sent again. */
const RESEND_AFTER_STATUSES = 3
const BATCH_ORDERS = 16
/** An order that could not even be sent for this long is given up: its giver no longer expects it. */
const PATIENCE_MS = 20_000

export interface GivenOrder {
  order: Order
  at: number
}

/** Signs this member's orders, and sends them to the leader in statuses, one batch at a time. */
export class OrderOutbox {
  /** Orders that may or may not have been carried out, and the leader's reasons for those that it refused. */
  lost: GivenOrder[] = []
  refusals: string[] = []
  readonly #meeting: Uint8Array
  readonly #signer: Signer
  #waiting: GivenOrder[] = []
  #sent: { batch: OrderBatch; orders: GivenOrder[]; statuses: number } | undefined
  #number = 0

  constructor(meeting: Uint8Array, signer: Signer) {
    this.#meeting = meeting
    this.#signer = signer
  }

  get pending(): GivenOrder[] {
    return [...(this.#sent?.orders ?? []), ...this.#waiting]
  }

  add(order: Order, now: number): void {
    if (this.#waiting.length >= LIMITS.orderOutbox)
      throw new UserError('limit', t('Too many of your orders are still waiting to be sent.'))
    this.#waiting.push({ order, at: now })
    this.refusals = []
  }

  /** `shownBy` is the counter of the last snapshot. */
  nextBatch(knockHash: Uint8Array, shownBy: number, now: number): OrderBatch | undefined {
    while (this.#waiting[0] && now - this.#waiting[0].at > PATIENCE_MS) this.lost.push(this.#waiting.shift()!)
    if (!this.#sent && this.#waiting.length > 0) {
      let space = ORDERS_BYTES
      const fits = ({ order }: GivenOrder, i: number): boolean =>
        (space -= pack(order).length) >= 0 && i < BATCH_ORDERS
      const orders = this.#waiting.splice(0, this.#waiting.filter(fits).length)
      const terms = { number: ++this.#number, shownBy, orders: orders.map(({ order }) => order) }
      const signature = this.#signer.sign(orderTranscript(this.#meeting, knockHash, terms))
      this.#sent = { batch: { ...terms, signature }, orders, statuses: 0 }
    }
    return this.#sent && this.#sent.statuses++ % (1 + RESEND_AFTER_STATUSES) === 0
      ? this.#sent.batch
      : undefined
  }

  handleAnswer({ number, refusals }: Extract<PersonalNote, { type: 'orders' }>): void {
    if (number !== this.#sent?.batch.number) return
    this.#sent = undefined
    // The leader's text is looked up as a message, and must not be read as a pattern.
    const reasons = refusals.map((text) => t(text.replace(/[{}<>]/g, '')))
    this.refusals = [...new Set([...this.refusals, ...reasons])]
  }

  /** Call at each welcome. Tickets and member numbers may mean other people to another leader. */
  abandon(): void {
    this.lost.push(...this.pending)
    this.#waiting = []
    this.#sent = undefined
  }

  dismiss(): void {
    this.lost = []
    this.refusals = []
  }
}
