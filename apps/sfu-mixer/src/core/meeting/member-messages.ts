import { type ClientMessage, isCharterOf, meetingIdOf } from '@sotto/protocol'
import { openMedia } from '../common/client-transport.ts'
import type { MessageDrop } from '../common/server-stats.ts'
import { dispatch } from './feature.ts'
import type { MeetingContext } from './meeting-context.ts'
import type { Seat } from './seat-table.ts'
import { serverRecordFor } from './server-record.ts'

export function handleMemberMessage(
  message: ClientMessage,
  seat: Seat,
  meeting: MeetingContext,
): MessageDrop | void {
  const { transport } = seat.connection
  switch (message.type) {
    case 'knock':
      // The leader would mistake an answer to an earlier request for a knock with a wrong link.
      if (seat.staleKnocks > 0) {
        seat.staleKnocks--
        return
      }
      seat.knockRequested = false
      return meeting.sendToLeader({ type: 'member-knock', seat: seat.number, body: message.body })
    case 'handover':
      if (!seat.handoverRequested) return 'forbidden'
      seat.handoverRequested = false
      return meeting.sendToLeader({ ...message, type: 'member-handover', seat: seat.number })
    case 'status':
      if (!seat.admitted) return 'forbidden'
      seat.statusCount++
      return meeting.sendToLeader({ type: 'member-status', seat: seat.number, body: message.body })
    case 'media-offer':
    case 'media-socket-request':
      if (!seat.admitted) return 'forbidden'
      seat.hasMedia = true
      if (!meeting.settings.switchboard)
        meeting.mixing.mixer.connect(seat.number, (frame) => transport.sendFrame(frame))
      return openMedia(transport, message, meeting.frameBytes)
    case 'extra-lanes-close':
      return transport.useOneLane()
    case 'record-request':
      if (!seat.admitted || seat.recordSent) return 'forbidden'
      seat.recordSent = true
      return seat.send({ type: 'record', record: serverRecordFor(seat, meeting) })
    case 'charter':
      if (!isCharterOf(meetingIdOf(meeting.arbiter.charter.meetingKey), message.charter)) return 'forbidden'
      return meeting.updateCharter(message.charter)
    default:
      return dispatch(meeting.features, message, seat)
  }
}
