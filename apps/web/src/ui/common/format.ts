import type { MeetingView, Person } from '@sotto/client'
import { HIDDEN_ROOM, listOf, MAIN_ROOM, t } from '@sotto/protocol'
import { pageLanguage } from '../../i18n/language.ts'

const NAMES_SHOWN = 3

export function roomName(rooms: readonly string[], room: number): string {
  return room === MAIN_ROOM ? t('Main room') : (rooms[room - 1] ?? t('another room'))
}

/** Keeps a right-to-left name from reordering the text around it. */
export const isolate = (name: string): string => `\u2068${name}\u2069`

export function formatNames(people: readonly Pick<Person, 'name'>[]): string {
  const names = people.map(({ name }) => isolate(name))
  const others =
    names.length > NAMES_SHOWN + 1 ? [t('{count} others', { count: names.splice(NAMES_SHOWN).length })] : []
  return listOf([...names, ...others])
}

/** `date` is in milliseconds since 1970. */
export const formatDate = (date: number): string =>
  new Date(date).toLocaleString(pageLanguage.locale, { dateStyle: 'medium', timeStyle: 'short' })

/** Formats as m:ss, or h:mm:ss from one hour on. */
export function formatDuration(seconds: number): string {
  const two = (count: number, minimumIntegerDigits = 2): string =>
    Math.floor(count).toLocaleString(pageLanguage.locale, { minimumIntegerDigits })
  const minutes =
    seconds < 3600 ? two(seconds / 60, 1) : `${two(seconds / 3600, 1)}:${two((seconds / 60) % 60)}`
  return `${minutes}:${two(seconds % 60)}`
}

/** The rooms that have someone in them, one's own first. */
export function groupByRoom(view: MeetingView): { room: number; name: string; people: Person[] }[] {
  const { people, rooms, me } = view
  return [...Map.groupBy(people, ({ room }) => room)]
    .sort(([a], [b]) => Number(b === me?.room) - Number(a === me?.room) || a - b)
    .map(([room, inside]) => ({
      room,
      name: room === HIDDEN_ROOM ? t('Another room') : roomName(rooms, room),
      people: inside,
    }))
}
