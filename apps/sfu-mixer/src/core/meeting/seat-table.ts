import { randomBytes } from '@noble/curves/utils.js'
import { encodeMessage, type ServerMessage } from '@sotto/protocol'
import type { ClientConnection } from '../admission/client-connection.ts'

/** One connection to a meeting. This is all that a server knows of a person. */
export interface Seat {
  readonly number: number
  readonly token: Uint8Array
  readonly caller: ClientConnection
  admitted: boolean
  hasLed: boolean
  hasMedia: boolean
  /** It has proved that it holds the meeting's key, so no co-host may send it away. */
  host: boolean
  /** Whether the leader's greeting awaits its knock, and how many knocks are still due to earlier leaders. */
  greeted: boolean
  staleKnocks: number
  /** The leader has asked it for a handover, so one is passed on. */
  owesHandover: boolean
  statuses: number
  /** Whether it has been sent the record since the last beat. */
  sawRecord: boolean
}

export function tell(seat: Seat | undefined, message: ServerMessage): void {
  seat?.caller.send(message)
}

export class SeatTable {
  readonly #byNumber = new Map<number, Seat>()
  readonly #deal: () => number

  constructor(deal: () => number) {
    this.#deal = deal
  }

  get size(): number {
    return this.#byNumber.size
  }

  get all(): Seat[] {
    return [...this.#byNumber.values()]
  }

  get admitted(): Seat[] {
    return this.all.filter((seat) => seat.admitted)
  }

  get(number: number): Seat | undefined {
    return this.#byNumber.get(number)
  }

  add(caller: ClientConnection, number = this.#deal()): Seat {
    // A node's numbers come round again after a million.
    while (this.#byNumber.has(number)) number = this.#deal()
    const seat = {
      number,
      token: randomBytes(16),
      caller,
      admitted: false,
      hasLed: false,
      hasMedia: false,
      host: false,
      greeted: false,
      staleKnocks: 0,
      owesHandover: false,
      statuses: 0,
      sawRecord: false,
    }
    this.#byNumber.set(seat.number, seat)
    return seat
  }

  delete(seat: Seat): void {
    this.#byNumber.delete(seat.number)
  }

  /** Whoever takes the lead, or takes it up again, greets anew. */
  voidGreetings(): void {
    for (const seat of this.#byNumber.values()) {
      seat.staleKnocks += Number(seat.greeted)
      seat.greeted = false
    }
  }

  tellAdmitted(message: ServerMessage): void {
    const encoded = encodeMessage(message)
    for (const seat of this.admitted) seat.caller.transport.send(encoded)
  }
}
