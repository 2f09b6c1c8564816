import { RECORD_BOUNDS, type ServerRecord } from '@sotto/protocol'
import type { MeetingContext } from './meeting-context.ts'
import type { Seat } from './seat-table.ts'

/** Everything that the server knows about a meeting, as one member may see it. */
export function serverRecordFor(you: Seat, meeting: MeetingContext): ServerRecord {
  const { settings, arbiter, mixing, elsewhere, seats, events, features } = meeting
  const { mixer, epochs, masks } = mixing
  const record: ServerRecord = {
    settings,
    tick: mixer.tick,
    epoch: epochs.current?.number ?? 0,
    roomSlots: epochs.current?.roomSlots ?? 1,
    coHosts: arbiter.charter.coHosts.length,
    maskBytes: masks.bytes,
    peakMaskBytes: masks.peakBytes,
    you: { seat: you.number, address: you.connection.transport.address },
    seatCount: seats.size,
    audience: mixer.audience.size,
    elsewhere: elsewhere.people,
    seats: seats.all.slice(0, RECORD_BOUNDS.seats).map((seat) => ({
      seat: seat.number,
      leader: seat === arbiter.seat,
      admitted: seat.admitted,
      role: seat.isHost ? 'host' : seat.hasLed ? 'co-host' : undefined,
      audience: mixer.audience.has(seat.number),
      mailbox: false,
      statuses: seat.statusCount,
      ...mixer.trafficOf(seat.number),
    })),
    events,
  }
  for (const feature of features) feature.addToRecord?.(record)
  return record
}
