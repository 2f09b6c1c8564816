import type { PirResponder, QueriedMethod } from '@sotto/he-wasm/mixer/lines'
import { isLineFrame } from '@sotto/protocol'
import { nodeOf } from '../../common/seat-numbers.ts'
import type { MessageDrop } from '../../common/server-stats.ts'
import type { Feature, MeetingFeature } from '../../meeting/feature.ts'
import type { FeatureContext } from '../../meeting/meeting-context.ts'
import type { Seat } from '../../meeting/seat-table.ts'
import { FEATURE_NAME, LineNodeMessage } from './node-messages.ts'
import { type PirEngine, pirEngineOf } from './pir-engine.ts'
import { type LineMessage, PirServer } from './pir-server.ts'

/** An engine that loses its state calls `failed` once, and never from within a call to the engine. */
type CreateResponder = (method: QueriedMethod, failed: () => void) => PirResponder | PirEngine

/** Private lines: calls between two members, in which the server cannot tell who talks to whom. */
export function lines(createResponder: CreateResponder): Feature {
  return { attach: (meeting) => attach(meeting, createResponder) }
}

function attach(meeting: FeatureContext, createResponder: CreateResponder): MeetingFeature {
  const failed = (): void => meeting.close('shutdown')
  const server = new PirServer(meeting, (method) => pirEngineOf(createResponder(method, failed), method))

  function receive(message: LineMessage, seat: Seat): MessageDrop | void {
    if (!seat.admitted) return 'forbidden'
    const reason = server.receive(seat, message)
    if (!reason) return
    seat.send({ type: 'line-refused', reason })
    return reason === 'turn' ? 'forbidden' : 'malformed'
  }

  return {
    name: FEATURE_NAME,
    messages: { 'line-subscribe': receive, 'line-dial': receive, 'line-query': receive },
    commands: {
      // The leader repeats this for each newcomer, whose node may have missed it. Only its own node refuses.
      'lines-set'({ on, method }) {
        if (!on) return server.turnOff()
        if (server.enabled && server.enabled.method === method) return
        const leader = meeting.leaderSlot.seat
        if (!leader || meeting.canCarry({ lines: { method, elsewhere: meeting.elsewhere.people } }))
          return void (server.enabled = { method })
        leader.send({ type: 'line-refused', reason: 'busy' })
        return 'forbidden'
      },
    },
    receiveFromNode(node, received) {
      const message = LineNodeMessage.safeParse(received).data
      if (!message) return 'malformed'
      if (message.type === 'mailboxes' && message.seats.some((seat) => nodeOf(seat) !== node))
        return 'forbidden'
      server.receiveFromNode(node, message)
    },
    receiveFrame(seat, bytes, now, damaged) {
      if (!isLineFrame(bytes)) return false
      server.receiveFrame(seat, bytes, now, damaged)
      return true
    },
    get deadline() {
      return server.deadline
    },
    advance: (now) => server.advance(now),
    removeSeat: (seat) => server.remove(seat),
    get shape() {
      return { lines: server.enabled && { ...server.enabled, elsewhere: meeting.elsewhere.people } }
    },
    addToRecord(record) {
      const round = server.current
      record.lines = round && { method: round.method, mailboxes: round.seats.size }
      for (const entry of record.seats) entry.mailbox = round?.seats.has(entry.seat) ?? false
    },
    close: () => server.turnOff(),
  }
}
