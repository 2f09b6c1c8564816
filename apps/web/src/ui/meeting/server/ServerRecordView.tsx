import { bytesToHex } from '@noble/hashes/utils.js'
import { suiteOf } from '@sotto/he-wasm'
import {
  FRAME_HEADER_BYTES,
  phrase,
  type RecordedEvent,
  type ServerRecord,
  STATUS_BYTES,
  t,
} from '@sotto/protocol'
import { type ReactNode, use, useState } from 'react'
import { formatDuration, formatFixed, type MeetingProps, writeNumber } from '../../common/index.ts'
import { Features, Outlet, type UiFeature } from '../../feature.tsx'

const FIRST_EVENTS = 6
const SEAT_EVENTS = {
  connected: phrase('Seat {seat} connected.'),
  leads: phrase('Seat {seat} leads.'),
  admitted: phrase('Seat {seat} was admitted.'),
  'sent-away': phrase('Seat {seat} was sent away.'),
  left: phrase('Seat {seat} left.'),
}
const MASK_EVENTS = {
  live: {
    began: phrase('An upload began: mute masks for {seats}.'),
    applied: phrase('New mute masks for {seats} took effect.'),
  },
  rooms: {
    began: phrase(
      'An upload began: room masks for {seats}, in {roomSlots, plural, one {# slot} other {# slots}}.',
    ),
    applied: phrase(
      'New room masks for {seats}, in {roomSlots, plural, one {# slot} other {# slots}} took effect.',
    ),
  },
  all: {
    began: phrase('An upload began: speak-to-all mask for {seats}.'),
    applied: phrase('New speak-to-all mask for {seats} took effect.'),
  },
}
const ROLES = { host: phrase('host'), 'co-host': phrase('co-host') }

export function ServerRecordView(props: MeetingProps & { record: ServerRecord }): ReactNode {
  const { record } = props
  const features = use(Features)
  const { settings, epoch, roomSlots, coHosts, maskBytes, you, seats, seatCount, audience, events } = record
  const [all, setAll] = useState(false)
  const { upBytes, downBytes } = suiteOf(settings)
  return (
    <>
      <dl className="facts">
        <dt>{t('Settings')}</dt>
        <dd>
          {t('{suite} suite, {kilohertz} kHz, {ms} ms, {bits} bits, key number {epoch}', {
            suite: settings.suite,
            kilohertz: settings.sampleRate / 1000,
            ms: settings.batchMs,
            bits: settings.level,
            epoch: writeNumber(epoch),
          })}
        </dd>
        <dt>{t('Each frame')}</dt>
        <dd>
          {settings.switchboard
            ? t('none: this is a switchboard')
            : t('{up} bytes up and {down} down, spoken or silent', {
                up: writeNumber(FRAME_HEADER_BYTES + upBytes),
                down: writeNumber(FRAME_HEADER_BYTES + downBytes),
              })}
        </dd>
        <dt>{t('Each status')}</dt>
        <dd>{t('{bytes} sealed bytes', { bytes: writeNumber(STATUS_BYTES) })}</dd>
        <dt>{t('Room slots')}</dt>
        <dd>
          {roomSlots === 1
            ? writeNumber(1)
            : t('{slots}: the main room and up to {more} more', { slots: roomSlots, more: roomSlots - 1 })}
        </dd>
        <dt>{t('Audience')}</dt>
        <dd>
          {audience === 0
            ? t('none')
            : t('{audience} of {seatCount, plural, one {# seat} other {# seats}}, which do not speak', {
                audience,
                seatCount,
              })}
        </dd>
        <dt>{t('Co-hosts')}</dt>
        <dd>
          {coHosts === 0 ? t('none') : t('{coHosts}, with no seat known until one asks to lead', { coHosts })}
        </dd>
        <dt>{t('Masks held')}</dt>
        <dd>{t('{megabytes} MB', { megabytes: formatFixed(maskBytes / 1e6, 1) })}</dd>
        <Outlet name="serverFacts" with={props} />
        <dt>{t('You')}</dt>
        <dd>
          {t('seat {seat}, from {address}, by a page of {origin}', {
            seat: writeNumber(you.seat),
            address: you.address,
            origin: location.origin,
          })}
        </dd>
      </dl>
      <h3>{t('What happened, newest first')}</h3>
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
        <button onClick={() => setAll(!all)}>
          {all ? t('Show fewer') : t('Show the last {count}', { count: events.length })}
        </button>
      )}
      <table className="facts">
        <thead>
          <tr>
            <th>{t('Seat')}</th>
            <th>{t('Frames')}</th>
            <th>{t('Statuses')}</th>
            <th>{t('Last frame')}</th>
          </tr>
        </thead>
        <tbody>
          {seats.map((seat) => (
            <tr key={seat.seat}>
              <td>
                {writeNumber(seat.seat)} {rolesOf(seat, features)}
              </td>
              <td>{writeNumber(seat.frames)}</td>
              <td>{writeNumber(seat.statuses)}</td>
              <td>
                <code dir="ltr">{bytesToHex(seat.lastBytes.subarray(0, 4))}…</code>
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      {record.elsewhere > 0 && (
        <p className="quiet">
          {t('And {count, plural, one {# person} other {# people}} on other nodes.', {
            count: record.elsewhere,
          })}
        </p>
      )}
      {seatCount > seats.length && (
        <p className="quiet">
          {t('And {count, plural, one {# more seat} other {# more seats}}.', {
            count: seatCount - seats.length,
          })}
        </p>
      )}
    </>
  )
}

function rolesOf(seat: ServerRecord['seats'][number], features: readonly UiFeature[]): string {
  const roles = [
    seat.leader && t('leads'),
    !seat.admitted && t('waits'),
    seat.role && t(ROLES[seat.role]),
    seat.audience && t('audience'),
    ...features.map((feature) => feature.seatRole?.(seat)),
  ].filter(Boolean)
  return roles.length > 0 ? `(${roles.join(', ')})` : ''
}

function describe(event: RecordedEvent): string {
  if ('seat' in event) return t(SEAT_EVENTS[event.type], { seat: writeNumber(event.seat) })
  if (event.type === 'epoch')
    return t('Key number {epoch} came into use.', { epoch: writeNumber(event.epoch) })
  const { type, kind, roomSlots, seats, seatCount } = event
  if (kind === 'keys')
    return type === 'masks'
      ? t('Public keys for multiplying took effect.')
      : t('An upload began: public keys for multiplying.')
  if (kind === 'rooms' && roomSlots === 1)
    return type === 'masks' ? t('Back to one room slot.') : t('One room slot was asked for.')
  const [list, more] = [ranges(seats), seatCount - seats.length]
  const whose =
    more > 0
      ? t('seats {list} and {more} more', { list, more })
      : t('{seatCount, plural, one {seat {list}} other {seats {list}}}', { seatCount, list })
  return t(MASK_EVENTS[kind][type === 'masks' ? 'applied' : 'began'], { seats: whose, roomSlots })
}

/** 1, 2, 3, 5 becomes "1–3, 5". */
function ranges(numbers: readonly number[]): string {
  return numbers
    .map((number, i) => {
      const [follows, goesOn] = [numbers[i - 1] === number - 1, numbers[i + 1] === number + 1]
      if (follows) return goesOn ? '' : `–${writeNumber(number)}`
      return i === 0 ? writeNumber(number) : `, ${writeNumber(number)}`
    })
    .join('')
}
