// The orders that a leader can give. Each picks its target only from what the leader's screen shows.
import type { Host, HostView, MeetingView, Person } from '@sotto/client'
import { parseInvite } from '@sotto/protocol'
import { deckOf } from '../../random.ts'
import type { SimulatedPerson } from '../../simulation/simulated-person.ts'
import type { SimulatedTab } from '../../simulation/simulated-tab.ts'
import type { CheatedMeeting } from '../cheated-meeting.ts'
import { type CheatingEvent, unlessRefused } from './cheating-event.ts'

interface OrderContext {
  meeting: CheatedMeeting
  tab: SimulatedTab
  view: MeetingView
  hostView: HostView
}

/** Someone on the leader's screen, with the member or ticket number that the host's methods take. */
interface OrderTarget {
  person: SimulatedPerson
  number: number
}

type Targets = (context: OrderContext) => OrderTarget[]
type PersonalMethod = 'admit' | 'appoint' | 'revoke' | 'mute' | 'unmute'

export interface Order extends CheatingEvent {
  /** Has a chosen leader give it, optionally about a chosen person. Returns false if it cannot. */
  giveAt(meeting: CheatedMeeting, tab: SimulatedTab | undefined, about?: SimulatedPerson): Promise<boolean>
}

const canGiveOrders = ({ leads, asleep, screen }: SimulatedTab): boolean => leads && !asleep && !!screen.host

/** `give` returns the decisions that the order stands for. */
function order(
  name: string,
  weight: number,
  targets: Targets,
  give: (host: Host, target: OrderTarget, context: OrderContext) => Record<string, unknown> | void,
): Order {
  const giveAt: Order['giveAt'] = async (meeting, tab, about) => {
    if (!tab || !canGiveOrders(tab)) return false
    const context = { meeting, tab, view: tab.screen, hostView: tab.screen.host! }
    const target = meeting.random.pick(targets(context).filter(({ person }) => !about || person === about))
    if (!target) return false
    const happen = (): string => {
      const wanted = meeting.orders.gives(tab, () => tab.act(({ host }) => give(host!, target, context)))
      return wanted.flat().join(' ') || target.person.name
    }
    await meeting.logged(name, tab.name, () => unlessRefused(happen))
    return true
  }
  return { weight, giveAt, play: (meeting) => giveAt(meeting, meeting.random.pick(meeting.leaders)) }
}

function targetsOf({ meeting }: OrderContext, name: string | undefined, number: number): OrderTarget[] {
  return meeting.people.filter((person) => person.goesBy(name)).map((person) => ({ person, number }))
}

function listed(test: (entry: Person, context: OrderContext) => boolean): Targets {
  return (context) =>
    context.view.people.flatMap((entry) =>
      !entry.me && test(entry, context) ? targetsOf(context, entry.name, entry.member) : [],
    )
}

const waiting: Targets = (context) =>
  context.hostView.waiting.flatMap(({ name, ticket }) => targetsOf(context, name, ticket))
const absent: Targets = (context) =>
  context.hostView.absent.flatMap(({ name, member }) => targetsOf(context, name, member))
/** For an order that is about nobody, the leader stands in as the target. */
const when =
  (test: (context: OrderContext) => boolean): Targets =>
  (context) =>
    test(context) ? [{ person: context.tab.person, number: 0 }] : []
const always = when(() => true)
const roomsOpen = when(({ hostView }) => hostView.rooms.open)
const roomsClosed = when(({ hostView }) => !hostView.rooms.open)

const allButHost = listed(({ host }) => !host)
const removable: Targets = (context) => [...allButHost(context), ...absent(context)]
const movable = listed(({ audience }, { hostView }) => hostView.rooms.open && !audience)
const guests = listed(({ coHost, host }, { hostView }) => hostView.isHost && !coHost && !host)
const coHosts = listed(({ coHost }, { hostView }) => hostView.isHost && coHost)
const unmuted = listed(({ hostMuted, host }) => !hostMuted && !host)
const muted = listed(({ hostMuted, audience }) => hostMuted && !audience)

/** An order that calls one method of the host about one person, and so sets one decision about them. */
function setting(
  method: PersonalMethod,
  weight: number,
  targets: Targets,
  decision: string,
  to = true,
): Order {
  return order(method, weight, targets, (host, { person, number }) => {
    host[method](number)
    return { [`${person.name} ${decision}`]: to }
  })
}

export const ADMIT = setting('admit', 14, waiting, 'admitted')
export const APPOINT = setting('appoint', 2, guests, 'co-host')
export const MUTE = setting('mute', 4, unmuted, 'muted')
export const UNMUTE = setting('unmute', 8, muted, 'muted', false)

export const DENY = order('deny', 4, waiting, (host, { person, number }, { meeting, tab }) => {
  host.deny(number)
  meeting.orders.forget(`${person.name} admitted`)
  meeting.orders.denies(tab, number, `${person.name} denied`)
  return { [`${person.name} denied`]: true }
})

export const REMOVE = order('remove', 2, removable, (host, { person, number }, { meeting }) => {
  host.remove(number)
  meeting.orders.forget(...['admitted', 'co-host', 'muted', 'room'].map((name) => `${person.name} ${name}`))
  return { [`${person.name} removed`]: true }
})

export const OPEN_ROOMS = order('open rooms', 2, roomsClosed, (host, _, { meeting, view, hostView }) => {
  for (let rooms = hostView.rooms.names.length; rooms < 2; rooms++) host.addRoom()
  for (const { member, audience } of view.people) if (!audience) host.move(member, meeting.random.below(3))
  host.openRooms()
  return { 'rooms open': true }
})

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
  setting('revoke', 1, coHosts, 'co-host', false),
  order('lock', 2, always, (host, _, { hostView }) => {
    host.setLocked(!hostView.locked)
    return { locked: !hostView.locked }
  }),
  order('waiting room', 1, always, (host, _, { hostView }) => {
    host.setWaitingRoom(!hostView.waitingRoom)
    // Turning it off is not tracked: any removal turns it on again, even one that the leader learns of later.
    return hostView.waitingRoom ? {} : { 'waiting room': true }
  }),
  order('mute on entry', 1, always, (host, _, { hostView }) => {
    host.setMuteOnEntry(!hostView.muteOnEntry)
    return { 'mute on entry': !hostView.muteOnEntry }
  }),
  order('replace link', 1, always, (host, _, { meeting, tab }) => {
    host.replaceLink()
    meeting.invite = parseInvite(host.view.inviteLink)
    return { link: tab.leaderState!.links.secrets[0] }
  }),
  order('mute all', 1, always, (host) => host.muteAll()),
  order('unmute all', 1, always, (host) => host.unmuteAll()),
  order('audience', 2, allButHost, (host, { number }, { view }) =>
    host.setAudience(number, !view.people.find(({ member }) => member === number)!.audience),
  ),
  order('move', 4, movable, (host, { person, number }, { meeting, hostView }) => {
    const room = meeting.random.between(0, hostView.rooms.names.length)
    host.move(number, room)
    return { [`${person.name} room`]: room }
  }),
  order('visit', 1, roomsOpen, (host, _, { meeting }) => host.visit(meeting.random.below(3))),
  order('speak to all', 1, roomsOpen, (host, _, { hostView }) =>
    host.speakToAll(hostView.rooms.speakingToAll === 'off'),
  ),
  order('close rooms', 2, roomsOpen, (host) => {
    host.closeRooms()
    return { 'rooms open': false }
  }),
]

const DECK = deckOf(ORDERS)

/** Gives one random order, if the tab leads. */
export async function giveAny(meeting: CheatedMeeting, tab: SimulatedTab): Promise<void> {
  while (canGiveOrders(tab) && !(await meeting.random.pick(DECK).giveAt(meeting, tab)));
}
