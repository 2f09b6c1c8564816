import type { MeetingView, Person } from '@sotto/client'
import { MAIN_ROOM } from '@sotto/protocol'

const list = new Intl.ListFormat('en')
const NAMES_SHOWN = 3

export function roomName(rooms: readonly string[], room: number): string {
  return room === MAIN_ROOM ? 'Main room' : (rooms[room - 1] ?? `Room ${room}`)
}

/** Keeps a right-to-left name from reordering the text around it. */
export const isolate = (name: string): string => `\u2068${name}\u2069`

export function formatNames(people: readonly Pick<Person, 'name'>[]): string {
  const names = people.map(({ name }) => isolate(name))
  const others = names.length > NAMES_SHOWN + 1 ? [`${names.splice(NAMES_SHOWN).length} others`] : []
  return list.format([...names, ...others])
}

/** Formats as m:ss, or h:mm:ss from one hour on. */
export function formatDuration(seconds: number): string {
  const two = (count: number): string => String(Math.floor(count)).padStart(2, '0')
  const minutes =
    seconds < 3600 ? Math.floor(seconds / 60) : `${Math.floor(seconds / 3600)}:${two((seconds / 60) % 60)}`
  return `${minutes}:${two(seconds % 60)}`
}

/** The rooms that have someone in them, one's own first. */
export function groupByRoom(view: MeetingView): { room: number; name: string; people: Person[] }[] {
  const { people, rooms, me } = view
  return [...Map.groupBy(people, ({ room }) => room)]
    .sort(([a], [b]) => Number(b === me?.room) - Number(a === me?.room) || a - b)
    .map(([room, inside]) => ({ room, name: roomName(rooms, room), people: inside }))
}
