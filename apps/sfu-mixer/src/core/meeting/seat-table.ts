import { randomBytes } from '@noble/curves/utils.js'
import {
  type CloseReason,
  encodeMessage,
  type LimitName,
  type OfType,
  type ServerMessage,
} from '@sotto/protocol'
import type { ClientTransport } from '../common/client-transport.ts'

/** All fields but `dismissed` are sent to the client, to explain why it is disconnected. */
export interface CloseOptions extends Omit<OfType<ServerMessage, 'closed'>, 'type' | 'reason'> {
  /** The client was removed or its meeting is closing, so its seat is not held for a reconnect. */
  dismissed?: boolean
}

export interface SeatConnection {
  readonly transport: ClientTransport
  send(message: ServerMessage): void
  close(reason?: CloseReason, options?: CloseOptions): void
  refuse(limit: LimitName, reason?: CloseReason): void
  refuseForLoad(): void
}

/** One connection's place in a meeting. This is all that the server knows about a person. */
export class Seat {
  readonly number: number
  readonly connection: SeatConnection
  /** Lets the client reclaim this seat after a reconnect. */
  readonly token = randomBytes(16)
  admitted = false
  hasLed = false
  hasMedia = false
  /** It has proved that it holds the meeting's key, so no co-host may dismiss it. */
  isHost = false
  knockRequested = false
  /** How many knocks are still to come in answer to earlier leaders' requests. */
  staleKnocks = 0
  handoverRequested = false
  statusCount = 0
  /** The last keys that it was sent. If it reconnects while nobody leads, they may not have reached it. */
  lastKeys: OfType<ServerMessage, 'epoch-keys'> | undefined
  /** Limits requests for the server's record to one per heartbeat. */
  recordSent = false

  constructor(number: number, connection: SeatConnection) {
    this.number = number
    this.connection = connection
  }

  send(message: ServerMessage): void {
    this.connection.send(message)
  }
}

export function broadcast(seats: Iterable<Seat>, message: ServerMessage): void {
  const encoded = encodeMessage(message)
  for (const seat of seats) seat.connection.transport.send(encoded)
}

/** A meeting's seats on this node, by number. */
export class SeatTable extends Map<number, Seat> {
  readonly #nextNumber: () => number

  constructor(nextNumber: () => number) {
    super()
    this.#nextNumber = nextNumber
  }

  get all(): Seat[] {
    return [...this.values()]
  }

  get admitted(): Seat[] {
    return this.all.filter((seat) => seat.admitted)
  }

  add(connection: SeatConnection, number = this.#nextNumber()): Seat {
    // In a cluster, a node's seat numbers wrap around after about a million.
    while (this.has(number)) number = this.#nextNumber()
    const seat = new Seat(number, connection)
    this.set(number, seat)
    return seat
  }

  /** A leader who starts or resumes asks everyone to knock again, so earlier requests no longer count. */
  cancelKnockRequests(): void {
    for (const seat of this.values()) {
      seat.staleKnocks += Number(seat.knockRequested)
      seat.knockRequested = false
    }
  }
}
