// What people and their devices do: they join, leave, sleep, mute and write.
import { randomEvent } from '../../simulation/random-meeting.ts'
import type { SimulatedPerson } from '../../simulation/simulated-person.ts'
import type { SimulatedTab } from '../../simulation/simulated-tab.ts'
import type { CheatedMeeting } from '../cheated-meeting.ts'
import { hasFailedOrders } from '../checks/screen-readings.ts'
import { type Candidates, type CheatingEvent, event, unlessRefused } from './cheating-event.ts'

const NAPS_MS = [1500, 4000, 12_000]
export const LONG_SLEEP_MS = 33_000

const awakeTabs: Candidates = (meeting) => meeting.awakeTabs
export const leaders: Candidates = (meeting) => meeting.leaders
export const joined: Candidates = (meeting) =>
  meeting.awakeTabs.filter(({ screen }) => screen.phase === 'joined')
export const followers: Candidates = (meeting) => joined(meeting).filter(({ leads }) => !leads)
const selfMuted: Candidates = (meeting) => joined(meeting).filter(({ screen }) => screen.muted)
const withNotices: Candidates = (meeting) =>
  meeting.awakeTabs.filter((tab) => hasFailedOrders(tab) || tab.screen.host?.mayBeLost.length)

const away: Candidates<SimulatedPerson> = (meeting) =>
  meeting.people.filter((person) => !meeting.tabs.some((tab) => tab.person === person))
const strangers: Candidates<SimulatedPerson> = (meeting) =>
  away(meeting).filter(({ stored }) => stored.length === 1)
const returning =
  (removed: boolean): Candidates<SimulatedPerson> =>
  (meeting) =>
    away(meeting).filter(({ stored, ending }) => stored.length > 1 && (ending === 'removed') === removed)
const alteredAndAway: Candidates<SimulatedPerson> = (meeting) =>
  away(meeting).filter(({ stored, altered }) => stored.length > 1 && altered)
const withOldDevice: Candidates<SimulatedPerson> = ({ people }) =>
  people.filter(({ stored, isHost, altered }) => stored.length > 1 && (isHost || altered))

/** Nothing more leaves the device, and packets in flight are lost. */
export function crash(tab: SimulatedTab): void {
  tab.network.cut()
  tab.leave()
}

export function disconnect({ network }: SimulatedTab): void {
  if (!network.hub) return
  network.cut()
  network.reset()
}

export function goOffline(meeting: CheatedMeeting, tab: SimulatedTab, ms: number): void {
  tab.network.offline = true
  meeting.sim.scheduler.after(ms, () => void (tab.network.offline = false))
  disconnect(tab)
}

function setMuted(meeting: CheatedMeeting, tab: SimulatedTab, muted: boolean): void {
  meeting.microphones.presses(tab, muted)
  tab.act((participant) => participant.setMuted(muted))
}

export function sleep(meeting: CheatedMeeting, tab: SimulatedTab, ms: number): string {
  const [clockStops, keepsConnection] = [meeting.random.oneIn(2), meeting.random.oneIn(2)]
  tab.sleep(clockStops)
  if (!keepsConnection) disconnect(tab)
  meeting.sim.scheduler.after(ms, () => {
    meeting.note(`(${tab.name} wakes)`)
    tab.wake()
    return tab.participant.idle()
  })
  return `${ms} ms, clock ${clockStops ? 'stopped' : 'running'}, connection ${keepsConnection ? 'kept' : 'lost'}`
}

export function write(meeting: CheatedMeeting, tab: SimulatedTab): string {
  // A long message takes several statuses, so its readers can change while it is being sent.
  const text = `Message ${meeting.log.length}${meeting.random.oneIn(3) ? '.'.repeat(700) : ''}`
  const to = meeting.random.pick(['room', 'room', 'all'] as const)
  if (!tab.person.altered) meeting.chat.writes(tab, text, to)
  return unlessRefused(() => {
    tab.act((participant) => participant.say(text, to))
    return `${text.replace(/\.+$/, ', long')}, to ${to}`
  })
}

/** Someone whose invite link was refused gets the current one. */
function join(meeting: CheatedMeeting, person: SimulatedPerson): void {
  if (person.ending?.endsWith('-link')) person.invite = meeting.invite
  meeting.open(person, { muted: meeting.random.oneIn(4) })
}

export const RETURN = randomEvent('return', 3, returning(false), join)

export const OWN_UNMUTE = event('own unmute', 3, selfMuted, (meeting, tab) => setMuted(meeting, tab, false))

/** People dismiss their notices, because one that stayed would excuse every later failure. */
export const DISMISS = event('dismiss notices', 3, withNotices, (meeting, tab) => {
  meeting.orders.dismisses(tab)
  tab.act((participant) => participant.dismissNotices())
})

export const PEOPLE: readonly CheatingEvent[] = [
  randomEvent('join', 3, strangers, join),
  RETURN,
  OWN_UNMUTE,
  DISMISS,
  randomEvent('return after a removal', 2, returning(true), join),
  randomEvent('return under another name', 2, alteredAndAway, (meeting, person) => {
    meeting.open(person, { name: `${person.name} the second` })
  }),
  randomEvent('old device', 2, withOldDevice, (meeting, person) => {
    const copy = meeting.random.below(person.stored.length)
    const evenIfEnded = meeting.random.oneIn(2)
    meeting.open(person, { evenIfEnded }, person.stored[copy])
    return `copy ${copy + 1} of ${person.stored.length}, ${evenIfEnded ? 'by choice' : 'by a reload'}`
  }),
  event('backup', 2, joined, (_, tab) => void tab.person.stored.push(tab.stored)),
  event('leave', 4, followers, (_, tab) => tab.leave()),
  event('leader leaves', 1, leaders, (_, tab) => tab.leave()),
  event('crash', 1, awakeTabs, (_, tab) => crash(tab)),
  event('reload', 3, joined, (meeting, tab) => {
    tab.leave()
    meeting.open(tab.person, { muted: tab.screen.muted, evenIfEnded: false })
  }),
  event('connection breaks', 3, joined, (_, tab) => disconnect(tab)),
  event('nap', 2, joined, (meeting, tab) => sleep(meeting, tab, meeting.random.pick(NAPS_MS))),
  event('own mute', 2, joined, (meeting, tab) => setMuted(meeting, tab, true)),
  event('write', 8, joined, write),
]
