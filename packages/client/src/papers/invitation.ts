// What a host sends before a meeting. Each of these holds a link, and so the meeting's secret.
import { bytesToHex } from '@noble/curves/utils.js'
import {
  type Documents,
  formatInvite,
  type Invite,
  type MeetingDetails,
  parseInvite,
  t,
  UserError,
} from '@sotto/protocol'
import { type HostRecord, inviteOf } from '../session/records.ts'
import { asCsvText, toCsv } from './csv.ts'

/** A meeting has no end in Sotto, and a calendar needs one. */
const CALENDAR_MINUTES = 60
const LINE_BYTES = 75

export interface PersonalLink {
  name: string
  room: string | undefined
  link: string
}

export function personalLinksFor(invite: Invite, { roll }: Documents): PersonalLink[] {
  return (roll?.entries ?? []).map(({ name, room, pass }) => ({
    name,
    room,
    link: formatInvite({ ...invite, name, pass }),
  }))
}

export function personalLinksOf(record: HostRecord, appUrl: string): PersonalLink[] {
  return personalLinksFor(inviteOf(record, appUrl), record.ledger.documents ?? {})
}

/** For a mail merge. */
export function personalLinksAsCsv(links: readonly PersonalLink[]): string {
  const rows = links.map(({ name, room = '', link }) => [asCsvText(name), asCsvText(room), link])
  return toCsv(['name', 'room', 'link'], rows, [true, true, true])
}

/** The time has its zone, since a guest may be in another. */
export function invitationText(
  link: string,
  { title, startsAt, agenda }: MeetingDetails,
  locale?: string,
): string {
  const day = { weekday: 'long', year: 'numeric', month: 'long', day: 'numeric' } as const
  const time = { hour: 'numeric', minute: '2-digit', timeZoneName: 'short' } as const
  const when =
    startsAt === undefined ? undefined : new Date(startsAt).toLocaleString(locale, { ...day, ...time })
  return [
    [title, when].filter(Boolean).join('\n'),
    `${t('To join, open this link in a browser. Please do not pass it on.')}\n${link}`,
    agenda && `${t('Agenda')}\n${agenda}`,
  ]
    .filter(Boolean)
    .join('\n\n')
}

/** An iCalendar file (RFC 5545). `date` is the present, in milliseconds since 1970. */
export function calendarFile(link: string, details: MeetingDetails, date: number): string {
  const { title = t('Meeting'), startsAt, agenda } = details
  if (startsAt === undefined) throw new UserError('state', t('Give the meeting a time first.'))
  const stamp = (at: number): string => new Date(at).toISOString().replace(/[-:]|\.\d+/g, '')
  const text = (value: string): string => value.replace(/[\\;,]/g, '\\$&').replace(/\r\n?|\n/g, '\\n')
  const lines = [
    'BEGIN:VCALENDAR',
    'VERSION:2.0',
    'PRODID:-//Sotto//Sotto//EN',
    'BEGIN:VEVENT',
    `UID:${bytesToHex(parseInvite(link).meeting)}-${stamp(startsAt)}`,
    `DTSTAMP:${stamp(date)}`,
    `DTSTART:${stamp(startsAt)}`,
    `DTEND:${stamp(startsAt + 60_000 * CALENDAR_MINUTES)}`,
    `SUMMARY:${text(title)}`,
    `DESCRIPTION:${text(invitationText(link, { agenda }))}`,
    `URL:${link}`,
    'CLASS:PRIVATE',
    'END:VEVENT',
    'END:VCALENDAR',
  ]
  return lines.map((line) => `${fold(line)}\r\n`).join('')
}

function fold(line: string): string {
  let bytes = 0
  return Array.from(line, (character) => {
    const { length } = new TextEncoder().encode(character)
    if ((bytes += length) <= LINE_BYTES) return character
    bytes = 1 + length
    return `\r\n ${character}`
  }).join('')
}
