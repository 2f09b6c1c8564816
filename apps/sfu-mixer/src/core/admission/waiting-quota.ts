import { bytesToHex } from '@noble/curves/utils.js'
import type { LimitName, ServerLimits, Ticket } from '@sotto/protocol'
import type { SeatConnection } from '../meeting/seat-table.ts'

/** A member's previous connection may not have timed out yet. */
const USES_PER_TICKET = 2

/**
 * Limits how many connections may wait to be admitted to one meeting. Former members show a ticket and are
 * counted apart, so strangers cannot crowd them out. Nor can one ticket crowd out the others.
 */
export class WaitingQuota {
  readonly #limits: ServerLimits
  /** The ID of the ticket under which a connection waits. */
  readonly #tickets = new WeakMap<SeatConnection, string>()

  constructor(limits: ServerLimits) {
    this.#limits = limits
  }

  /** The caller has verified the ticket. */
  showTicket(connection: SeatConnection, { id }: Ticket): void {
    this.#tickets.set(connection, bytesToHex(id))
  }

  /** Returns the limit that the connection would exceed by joining those who wait, if there is one. */
  check(connection: SeatConnection, waiting: readonly SeatConnection[]): LimitName | undefined {
    const limits = this.#limits
    const ticket = this.#tickets.get(connection)
    const strangers = waiting.filter((other) => !this.#tickets.has(other))
    const uses = waiting.filter((other) => this.#tickets.get(other) === ticket).length
    if (ticket && uses < USES_PER_TICKET && waiting.length - strangers.length < limits.people)
      return undefined
    this.#tickets.delete(connection)
    if (strangers.length >= limits.waiting) return 'waiting'
    const neighbours = strangers.filter(({ transport }) => transport.network === connection.transport.network)
    return neighbours.length >= limits.waitingPerAddress ? 'waitingPerAddress' : undefined
  }
}
