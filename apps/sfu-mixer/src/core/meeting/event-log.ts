import { RECORD_BOUNDS, type RecordedEvent, type ServerRecord } from '@sotto/protocol'
import type { Site } from '../cluster/site.ts'
import type { Seat } from './seat-table.ts'

/** All that the server knows of one meeting, as its members can ask to see it. */
export class EventLog {
  readonly #events: RecordedEvent[] = []

  add(event: RecordedEvent): void {
    if (this.#events.push(event) > RECORD_BOUNDS.events) this.#events.shift()
  }

  show(
    you: Seat,
    { chair, sound, elsewhere, lines: { current }, seats: { all: seats } }: Site,
  ): ServerRecord {
    const { mixer, epochs, masks } = sound
    return {
      settings: chair.charter.settings,
      tick: mixer.tick,
      epoch: epochs.current?.number ?? 0,
      roomSlots: epochs.current?.roomSlots ?? 1,
      coHosts: chair.charter.coHosts.length,
      maskBytes: masks.bytes,
      peakMaskBytes: masks.peakBytes,
      lines: current && { method: current.method, mailboxes: current.seats.size },
      you: { seat: you.number, address: you.caller.transport.address },
      seatCount: seats.length,
      audience: mixer.audience.size,
      elsewhere: elsewhere.people,
      seats: seats.slice(0, RECORD_BOUNDS.seats).map((seat) => ({
        seat: seat.number,
        leader: seat === chair.seat,
        admitted: seat.admitted,
        role: seat.host ? 'host' : seat.hasLed ? 'co-host' : undefined,
        audience: mixer.audience.has(seat.number),
        mailbox: current?.seats.has(seat.number) ?? false,
        statuses: seat.statuses,
        ...mixer.trafficOf(seat.number),
      })),
      events: this.#events,
    }
  }
}
