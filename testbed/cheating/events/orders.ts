// What a leader does at the console. Like a person, the script picks only from what the console shows.
import type { Host, HostView, MeetingView } from '@sotto/client'
import { parseInvite } from '@sotto/protocol'
import type { SimulatedPerson } from '../../simulation/simulated-person.ts'
import type { SimulatedTab } from '../../simulation/simulated-tab.ts'
import type { CheatedMeeting } from '../cheated-meeting.ts'
import { type CheatingEvent, deckOf, type Plan, play, unlessRefused } from './cheating-event.ts'

interface Desk {
  meeting: CheatedMeeting
  tab: SimulatedTab
  view: MeetingView
  console: HostView
}

/** Someone on the screen, with the number that the console's calls take for them. */
interface Entry {
  person: SimulatedPerson
  number: number
}

export interface Order extends CheatingEvent {
  /** For a chosen leader, and perhaps about a chosen person. */
  planAt(meeting: CheatedMeeting, tab: SimulatedTab, about?: SimulatedPerson): Plan | undefined
}

/** `give` says which decisions the order stands for. */
function order(
  name: string,
  weight: number,
  entries: (desk: Desk) => Entry[],
  give: (host: Host, entry: Entry, desk: Desk) => Record<string, unknown> | void,
): Order {
  const planAt: Order['planAt'] = (meeting, tab, about) => {
    if (!tab.leads || tab.asleep || !tab.screen.host) return undefined
    const desk = { meeting, tab, view: tab.screen, console: tab.screen.host }
    const entry = meeting.random.pick(entries(desk).filter(({ person }) => !about || person === about))
    if (!entry) return undefined
    const happen = (): string =>
      unlessRefused(() => {
        const wanted = meeting.orders.gives(tab, () => tab.act(({ host }) => give(host!, entry, desk)) ?? {})
        return wanted.flat().join(' ') || entry.person.name
      })
    return { subject: tab.label, happen }
  }
  const plan = (meeting: CheatedMeeting): Plan | undefined => {
    const tab = meeting.random.pick(meeting.leaders)
    return tab && planAt(meeting, tab)
  }
  return { name, weight, plan, planAt }
}

function entriesOf(
  { meeting }: Desk,
  rows: readonly (readonly [name: string | undefined, number: number])[],
): Entry[] {
  return rows.flatMap(([name, number]) =>
    meeting.people.filter((person) => person.goesBy(name)).map((person) => ({ person, number })),
  )
}

const listed =
  (test: (row: MeetingView['people'][number], desk: Desk) => boolean) =>
  (desk: Desk): Entry[] =>
    entriesOf(
      desk,
      desk.view.people.filter((row) => !row.me && test(row, desk)).map(({ name, member }) => [name, member]),
    )
const waiting = (desk: Desk): Entry[] =>
  entriesOf(
    desk,
    desk.console.waiting.map(({ name, ticket }) => [name, ticket]),
  )
const absent = (desk: Desk): Entry[] =>
  entriesOf(
    desk,
    desk.console.absent.map(({ name, member }) => [name, member]),
  )
const when =
  (test: (desk: Desk) => boolean) =>
  (desk: Desk): Entry[] =>
    test(desk) ? [{ person: desk.tab.person, number: 0 }] : []
const always = when(() => true)
const roomsOpen = when(({ console }) => console.rooms.open)

export const ADMIT = order('admit', 14, waiting, (host, { person, number }) => {
  host.admit(number)
  return { [`${person.name} admitted`]: true }
})

export const DENY = order('deny', 4, waiting, (host, { person, number }, { meeting, tab }) => {
  host.deny(number)
  meeting.orders.denies(tab, number, `${person.name} denied`)
  return { [`${person.name} denied`]: true }
})

export const APPOINT = order(
  'appoint',
  2,
  listed(({ coHost, host }, { console }) => console.isHost && !coHost && !host),
  (host, { person, number }) => {
    host.appoint(number)
    return { [`${person.name} co-host`]: true }
  },
)

export const REMOVE = order(
  'remove',
  2,
  (desk) => [...listed(({ host }) => !host)(desk), ...absent(desk)],
  (host, { person, number }, { meeting }) => {
    host.remove(number)
    meeting.orders.forget(...['admitted', 'co-host', 'muted', 'room'].map((name) => `${person.name} ${name}`))
    return { [`${person.name} removed`]: true }
  },
)

export const MUTE = order(
  'mute',
  4,
  listed(({ hostMuted, host }) => !hostMuted && !host),
  (host, { person, number }) => {
    host.mute(number)
    return { [`${person.name} muted`]: true }
  },
)

export const UNMUTE = order(
  'unmute',
  8,
  listed(({ hostMuted, audience }) => hostMuted && !audience),
  (host, { person, number }) => {
    host.unmute(number)
    return { [`${person.name} muted`]: false }
  },
)

export const OPEN_ROOMS = order(
  'open rooms',
  2,
  when(({ console }) => !console.rooms.open),
  (host, _, { meeting, view, console }) => {
    for (let rooms = console.rooms.names.length; rooms < 2; rooms++) host.addRoom()
    for (const { member, audience } of view.people) if (!audience) host.move(member, meeting.random.below(3))
    host.openRooms()
    return { 'rooms open': true }
  },
)

export const END = order('end', 0, always, (host, _, { meeting, tab }) => {
  meeting.orders.ends(tab)
  host.end()
})

export const ORDERS: readonly Order[] = [
  ADMIT,
  APPOINT,
  REMOVE,
  MUTE,
  UNMUTE,
  OPEN_ROOMS,
  DENY,
  order(
    'revoke',
    1,
    listed(({ coHost }, { console }) => console.isHost && coHost),
    (host, { person, number }) => {
      host.revoke(number)
      return { [`${person.name} co-host`]: false }
    },
  ),
  order('lock', 2, always, (host, _, { console }) => {
    host.setLocked(!console.locked)
    return { locked: !console.locked }
  }),
  order('waiting room', 1, always, (host, _, { console }) => {
    host.setWaitingRoom(!console.waitingRoom)
    // Any removal turns it on again, even one that a leader only hears of later.
    return console.waitingRoom ? {} : { 'waiting room': true }
  }),
  order('mute on entry', 1, always, (host, _, { console }) => {
    host.setMuteOnEntry(!console.muteOnEntry)
    return { 'mute on entry': !console.muteOnEntry }
  }),
  order('replace link', 1, always, (host, _, { meeting, tab }) => {
    host.replaceLink()
    meeting.invite = parseInvite(host.view.inviteLink)
    return { link: tab.ledger!.links.secrets[0] }
  }),
  order('mute all', 1, always, (host) => host.muteAll()),
  order('unmute all', 1, always, (host) => host.unmuteAll()),
  order(
    'audience',
    2,
    listed(({ host }) => !host),
    (host, { number }, { view }) =>
      host.setAudience(number, !view.people.find(({ member }) => member === number)!.audience),
  ),
  order(
    'move',
    4,
    listed(({ audience }, { console }) => console.rooms.open && !audience),
    (host, { person, number }, { meeting, console }) => {
      const room = meeting.random.between(0, console.rooms.names.length)
      host.move(number, room)
      return { [`${person.name} room`]: room }
    },
  ),
  order('visit', 1, roomsOpen, (host, _, { meeting }) => host.visit(meeting.random.below(3))),
  order('speak to all', 1, roomsOpen, (host, _, { console }) =>
    host.speakToAll(console.rooms.speakingToAll === 'off'),
  ),
  order('close rooms', 2, roomsOpen, (host) => {
    host.closeRooms()
    return { 'rooms open': false }
  }),
]

const DECK = deckOf(ORDERS)

export function give(
  meeting: CheatedMeeting,
  tab: SimulatedTab,
  chosen: Order,
  about?: SimulatedPerson,
): Promise<boolean> {
  return play(meeting, chosen, chosen.planAt(meeting, tab, about))
}

/** It gives none if the tab does not lead. */
export async function giveAny(meeting: CheatedMeeting, tab: SimulatedTab): Promise<void> {
  while (
    tab.leads &&
    !tab.asleep &&
    tab.screen.host &&
    !(await give(meeting, tab, meeting.random.pick(DECK)))
  );
}
