import { bytesToHex } from '@noble/hashes/utils.js'
import { suiteOf } from '@sotto/he-wasm'
import { FRAME_HEADER_BYTES, type RecordedEvent, type ServerRecord, STATUS_BYTES } from '@sotto/protocol'
import { type ReactNode, use, useState } from 'react'
import { formatDuration, type MeetingProps } from '../../common/index.ts'
import { Features, Outlet, type UiFeature } from '../../feature.tsx'

const FIRST_EVENTS = 6
const SEAT_EVENTS = {
  connected: 'connected',
  leads: 'leads',
  admitted: 'was admitted',
  'sent-away': 'was sent away',
  left: 'left',
}
const MASK_KINDS = { live: 'mute masks', rooms: 'room masks', all: 'speak-to-all mask' }

export function ServerRecordView(props: MeetingProps & { record: ServerRecord }): ReactNode {
  const { record } = props
  const features = use(Features)
  const { settings, epoch, roomSlots, coHosts, maskBytes, you, seats, seatCount, audience, events } = record
  const [all, setAll] = useState(false)
  const { upBytes, downBytes } = suiteOf(settings)
  return (
    <>
      <dl className="facts">
        <dt>Settings</dt>
        <dd>
          {settings.suite} suite, {settings.sampleRate / 1000} kHz, {settings.batchMs} ms, {settings.level}{' '}
          bits, key number {epoch}
        </dd>
        <dt>Each frame</dt>
        <dd>
          {settings.switchboard
            ? 'none: this is a switchboard'
            : `${FRAME_HEADER_BYTES + upBytes} bytes up and ${FRAME_HEADER_BYTES + downBytes} down, spoken or silent`}
        </dd>
        <dt>Each status</dt>
        <dd>{STATUS_BYTES} sealed bytes</dd>
        <dt>Room slots</dt>
        <dd>{roomSlots === 1 ? '1' : `${roomSlots}: the main room and up to ${roomSlots - 1} more`}</dd>
        <dt>Audience</dt>
        <dd>{audience === 0 ? 'none' : `${audience} of ${seatCount} seats, which do not speak`}</dd>
        <dt>Co-hosts</dt>
        <dd>{coHosts === 0 ? 'none' : `${coHosts}, with no seat known until one asks to lead`}</dd>
        <dt>Masks held</dt>
        <dd>{(maskBytes / 1e6).toFixed(1)} MB</dd>
        <Outlet name="serverFacts" with={props} />
        <dt>You</dt>
        <dd>
          seat {you.seat}, from {you.address}, by a page of {location.origin}
        </dd>
      </dl>
      <h3>What happened, newest first</h3>
      <ol className="facts events">
        {events
          .toReversed()
          .slice(0, all ? undefined : FIRST_EVENTS)
          .map((event, i) => (
            <li key={events.length - i}>
              <span className="quiet">{formatDuration((event.tick * settings.batchMs) / 1000)}</span>{' '}
              {describe(event)}
            </li>
          ))}
      </ol>
      {events.length > FIRST_EVENTS && (
        <button onClick={() => setAll(!all)}>{all ? 'Show fewer' : `Show the last ${events.length}`}</button>
      )}
      <table className="facts">
        <thead>
          <tr>
            <th>Seat</th>
            <th>Frames</th>
            <th>Statuses</th>
            <th>Last frame</th>
          </tr>
        </thead>
        <tbody>
          {seats.map((seat) => (
            <tr key={seat.seat}>
              <td>
                {seat.seat} {rolesOf(seat, features)}
              </td>
              <td>{seat.frames}</td>
              <td>{seat.statuses}</td>
              <td>
                <code>{bytesToHex(seat.lastBytes.subarray(0, 4))}…</code>
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      {record.elsewhere > 0 && <p className="quiet">And {record.elsewhere} people on other nodes.</p>}
      {seatCount > seats.length && <p className="quiet">And {seatCount - seats.length} more seats.</p>}
    </>
  )
}

function rolesOf(seat: ServerRecord['seats'][number], features: readonly UiFeature[]): string {
  const roles = [
    seat.leader && 'leads',
    !seat.admitted && 'waits',
    seat.role,
    seat.audience && 'audience',
    ...features.map((feature) => feature.seatRole?.(seat)),
  ].filter(Boolean)
  return roles.length > 0 ? `(${roles.join(', ')})` : ''
}

function describe(event: RecordedEvent): string {
  if ('seat' in event) return `Seat ${event.seat} ${SEAT_EVENTS[event.type]}.`
  if (event.type === 'epoch') return `Key number ${event.epoch} came into use.`
  const { type, kind, roomSlots, seats, seatCount } = event
  if (kind === 'keys')
    return type === 'masks'
      ? 'Public keys for multiplying took effect.'
      : 'An upload began: public keys for multiplying.'
  if (kind === 'rooms' && roomSlots === 1)
    return type === 'masks' ? 'Back to one room slot.' : 'One room slot was asked for.'
  const whose = `${seatCount === 1 ? 'seat' : 'seats'} ${ranges(seats)}${seatCount > seats.length ? ` and ${seatCount - seats.length} more` : ''}`
  const what = `${MASK_KINDS[kind]} for ${whose}${kind === 'rooms' ? `, in ${roomSlots} slots` : ''}`
  return type === 'masks' ? `New ${what} took effect.` : `An upload began: ${what}.`
}

/** 1, 2, 3, 5 becomes "1–3, 5". */
function ranges(numbers: readonly number[]): string {
  return numbers
    .map((number, i) => {
      const [follows, goesOn] = [numbers[i - 1] === number - 1, numbers[i + 1] === number + 1]
      if (follows) return goesOn ? '' : `–${number}`
      return i === 0 ? number : `, ${number}`
    })
    .join('')
}
