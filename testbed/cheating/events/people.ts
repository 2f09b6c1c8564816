// What people and their devices do: they come, go, sleep, mute and write.
import type { SimulatedPerson } from '../../simulation/simulated-person.ts'
import type { SimulatedTab } from '../../simulation/simulated-tab.ts'
import type { CheatedMeeting } from '../cheated-meeting.ts'
import { type CheatingEvent, event, unlessRefused } from './cheating-event.ts'

const NAPS_MS = [1500, 4000, 12_000]
export const LONG_SLEEP_MS = 33_000

export const joined = (world: CheatedMeeting): SimulatedTab[] =>
  world.awakeTabs.filter(({ screen }) => screen.phase === 'joined')
export const followers = (world: CheatedMeeting): SimulatedTab[] =>
  joined(world).filter(({ leads }) => !leads)

const away = (world: CheatedMeeting): SimulatedPerson[] =>
  world.people.filter((person) => !world.tabs.some((tab) => tab.person === person))
const returning = (world: CheatedMeeting): SimulatedPerson[] =>
  away(world).filter(({ stored }) => stored.length > 1)

export function leave(tab: SimulatedTab): void {
  tab.act((participant) => participant.leave())
}

/** Nothing more leaves the device, and what was on its way is lost. */
export function crash(tab: SimulatedTab): void {
  tab.network.cut()
  leave(tab)
}

export function setMuted(world: CheatedMeeting, tab: SimulatedTab, muted: boolean): void {
  world.microphones.presses(tab, muted)
  tab.act((participant) => participant.setMuted(muted))
}

export function sleep(world: CheatedMeeting, tab: SimulatedTab, ms: number): string {
  const [clockStops, keepsConnection] = [world.random.oneIn(2), world.random.oneIn(2)]
  tab.sleep(clockStops)
  if (!keepsConnection) {
    tab.network.cut()
    tab.network.reset()
  }
  world.sim.scheduler.after(ms, () => {
    world.note(`(${tab.label} wakes)`)
    tab.wake()
    return tab.participant.idle()
  })
  return `${ms} ms, clock ${clockStops ? 'stopped' : 'running'}, connection ${keepsConnection ? 'kept' : 'lost'}`
}

export function write(world: CheatedMeeting, tab: SimulatedTab): string {
  // A long one takes several statuses, and so can straddle a change.
  const text = `Message ${world.log.length}${world.random.oneIn(3) ? '.'.repeat(700) : ''}`
  const to = world.random.pick(['room', 'room', 'all'] as const)
  if (!tab.person.altered) world.chat.writes(tab, text, to)
  return unlessRefused(() => {
    tab.act((participant) => participant.say(text, to))
    return `${text.replace(/\.+$/, ', long')}, to ${to}`
  })
}

/** Someone whom a link no longer lets in asks for the new one. */
function comeIn(world: CheatedMeeting, person: SimulatedPerson): void {
  if (person.ending?.endsWith('-link')) person.invite = world.invite
  world.open(person, { muted: world.random.oneIn(4) })
}

export const RETURN = event(
  'return',
  3,
  (world) => returning(world).filter(({ ending }) => ending !== 'removed'),
  comeIn,
)

export const OWN_UNMUTE = event(
  'own unmute',
  3,
  (world) => joined(world).filter(({ screen }) => screen.muted),
  (world, tab) => setMuted(world, tab, false),
)

/** A notice that stayed would excuse every later failure. */
export const DISMISS = event(
  'dismiss notices',
  3,
  ({ awakeTabs }) =>
    awakeTabs.filter(
      ({ screen }) => screen.orders.some(({ state }) => state === 'failed') || screen.host?.mayBeLost.length,
    ),
  (world, tab) => {
    world.orders.dismisses(tab)
    tab.act((participant) => participant.dismissNotices())
  },
)

export const PEOPLE: readonly CheatingEvent[] = [
  event('join', 3, (world) => away(world).filter(({ stored }) => stored.length === 1), comeIn),
  RETURN,
  OWN_UNMUTE,
  DISMISS,
  event(
    'return after a removal',
    2,
    (world) => returning(world).filter(({ ending }) => ending === 'removed'),
    comeIn,
  ),
  event(
    'return under another name',
    2,
    (world) => returning(world).filter(({ altered }) => altered),
    (world, person) => void world.open(person, { name: `${person.name} the second` }),
  ),
  event(
    'old device',
    2,
    ({ people }) => people.filter(({ stored, isHost, altered }) => stored.length > 1 && (isHost || altered)),
    (world, person) => {
      const copy = world.random.below(person.stored.length)
      const evenIfEnded = world.random.oneIn(2)
      world.open(person, { evenIfEnded }, person.stored[copy])
      return `copy ${copy + 1} of ${person.stored.length}, ${evenIfEnded ? 'by choice' : 'by a reload'}`
    },
  ),
  event('backup', 2, joined, (_, tab) => void tab.person.stored.push(tab.stored)),
  event('leave', 4, followers, (_, tab) => leave(tab)),
  event(
    'leader leaves',
    1,
    ({ leaders }) => leaders,
    (_, tab) => leave(tab),
  ),
  event(
    'crash',
    1,
    ({ awakeTabs }) => awakeTabs,
    (_, tab) => crash(tab),
  ),
  event('reload', 3, joined, (world, tab) => {
    leave(tab)
    world.open(tab.person, { muted: tab.screen.muted, evenIfEnded: false })
  }),
  event('connection breaks', 3, joined, (_, { network: wire }) => {
    wire.cut()
    wire.reset()
  }),
  event('nap', 2, joined, (world, tab) => sleep(world, tab, world.random.pick(NAPS_MS))),
  event('own mute', 2, joined, (world, tab) => setMuted(world, tab, true)),
  event('write', 8, joined, write),
]
