// Lies and faults that do harm only together, or at the right moment. Chance alone would seldom combine them.
import { CloseReason, HEARTBEAT_MS, type ServerMessage } from '@sotto/protocol'
import { type DecodedPacket, encode, type PacketKind } from '../../simulation/packets.ts'
import type { SimulatedPerson } from '../../simulation/simulated-person.ts'
import type { SimulatedTab } from '../../simulation/simulated-tab.ts'
import type { CheatedMeeting } from '../cheated-meeting.ts'
import type { Lie } from '../server/cheating-server.ts'
import { type Candidates, type CheatingEvent, event } from './cheating-event.ts'
import { ADMIT, DENY, giveAny, MUTE, REMOVE, UNMUTE } from './orders.ts'
import {
  crash,
  disconnect,
  followers,
  goOffline,
  joined,
  leaders,
  LONG_SLEEP_MS,
  sleep,
  write,
} from './people.ts'

/** Long enough for any co-host's turn to take over. */
const TAKEOVER_MS = 9000
const SNAPSHOTS_HELD = 3
const TRICKLE_MS = 16_000
/** So far above the real epochs that a leader cannot continue from it once the server lowers them. */
const HIGH_EPOCH = 100_000
const WAYS_TO_VANISH = ['crashes', 'loses its connection', 'is offline', 'is ignored', 'sleeps'] as const

const openTabs: Candidates = (meeting) => meeting.tabs
const honestFollowers: Candidates = (meeting) => followers(meeting).filter(({ person }) => !person.altered)
const coHosts: Candidates = (meeting) => followers(meeting).filter(({ screen }) => screen.me?.coHost)
const withCoHost: Candidates = (meeting) => (coHosts(meeting).length > 0 ? meeting.leaders : [])
const withGuests: Candidates = (meeting) => (followers(meeting).length > 1 ? meeting.leaders : [])
const leadingHost: Candidates = (meeting) => meeting.leaders.filter(({ person }) => person.isHost)
const whileSplit: Candidates = ({ server, tabs }) => (server.splitOff.size > 0 ? tabs : [])
const splitTabs: Candidates = ({ server, tabs }) => tabs.filter(({ person }) => server.splitOff.has(person))

/** For `ms`, packets of these kinds to or from these people go through `apply`, or else are dropped. */
function lieTo(
  meeting: CheatedMeeting,
  name: string,
  people: readonly SimulatedPerson[],
  kinds: readonly PacketKind[],
  ms: number,
  apply: Lie['apply'] = () => {},
): void {
  meeting.server.begin({
    name,
    until: meeting.now + ms,
    covers: ({ person }, { kind }) => people.includes(person) && kinds.includes(kind),
    apply,
  })
}

function forge(meeting: CheatedMeeting, tab: SimulatedTab, message: ServerMessage): void {
  meeting.server.inject('forges', tab, encode('down', message))
}

function lieAboutLastEpoch(meeting: CheatedMeeting, ms: number, lastEpoch: number, resumed?: boolean): void {
  lieTo(meeting, 'lies about the last epoch', meeting.people, ['down leading'], ms, (_, { content }) =>
    content.type === 'leading'
      ? encode('down', { ...content, lastEpoch, resumed: resumed ?? content.resumed })
      : undefined,
  )
}

export function raiseFirstEpoch(meeting: CheatedMeeting): void {
  meeting.note('(the server starts the epochs from a high number)')
  lieAboutLastEpoch(meeting, 100, HIGH_EPOCH)
}

/** Someone is removed or leaves, and so must lose the key. Then someone else writes in the chat. */
async function removeOrLoseMember(
  meeting: CheatedMeeting,
  leader: SimulatedTab,
  spared: readonly SimulatedTab[] = [],
): Promise<SimulatedPerson | undefined> {
  const tab = meeting.random.pick(
    followers(meeting).filter((one) => !spared.includes(one) && !one.person.isHost),
  )
  if (!tab) return undefined
  if (meeting.random.oneIn(6)) {
    meeting.note(`leave: ${tab.name}`)
    tab.leave()
  } else await REMOVE.giveAt(meeting, leader, tab.person)
  await meeting.run(meeting.random.pick([100, 700, 2500]))
  const writer = meeting.random.pick(joined(meeting))
  if (writer) meeting.note(`write: ${writer.name} (${write(meeting, writer)})`)
  return tab.person
}

/** The person rejoins, perhaps from a browser that missed the removal, and every leader admits them. */
async function comeBack(meeting: CheatedMeeting, person: SimulatedPerson | undefined): Promise<void> {
  if (!person) return
  meeting.note(`return: ${person.name}`)
  meeting.open(person, {}, meeting.random.pick(person.stored))
  await meeting.run(400)
  for (const leader of meeting.leaders) await ADMIT.giveAt(meeting, leader, person)
}

async function awaitTakeover(meeting: CheatedMeeting, from: SimulatedTab): Promise<void> {
  await meeting.until(() => meeting.leaders.some((tab) => tab !== from), TAKEOVER_MS)
  await meeting.run(meeting.random.pick([0, 200, 2000]))
}

export const STRATEGIES: readonly CheatingEvent[] = [
  event('lowered epoch', 6, withGuests, async (meeting, leader) => {
    const { random } = meeting
    if (leader.screen.epoch < HIGH_EPOCH && !random.oneIn(3)) {
      lieAboutLastEpoch(meeting, 1000, HIGH_EPOCH)
      disconnect(leader)
      await meeting.until(() => leader.screen.epoch > HIGH_EPOCH, 3000)
    }
    const lastEpoch = random.pick([0, 1, 1, 1, Math.max(0, leader.screen.epoch - 1)])
    lieAboutLastEpoch(meeting, 12_000, lastEpoch, false)
    if (random.oneIn(4)) forge(meeting, leader, { type: 'not-leading' })
    else disconnect(leader)
    await meeting.run(random.pick([1000, 3000]))
    await removeOrLoseMember(meeting, leader)
    await meeting.run(2000)
    return `to ${lastEpoch}`
  }),
  event('cues that name no epoch', 2, withGuests, async (meeting, leader) => {
    lieTo(meeting, 'names no epoch', [leader.person], ['down snapshot-request'], 10_000, (_, { content }) =>
      content.type === 'snapshot-request' ? encode('down', { ...content, epoch: 0 }) : undefined,
    )
    await removeOrLoseMember(meeting, leader)
  }),
  event('snapshots doled out', 6, honestFollowers, async (meeting, victim) => {
    const { random, server } = meeting
    const [held, gapMs, { epoch }] = [[] as DecodedPacket[], random.pick([2500, 6000]), victim.screen]
    // Nothing else may raise the warning, and no frame of a new epoch may make the client rejoin.
    const types = ['snapshot', 'epoch-keys', 'presence', 'knock-request', 'frame'] as const
    const kinds = types.map((type) => `down ${type}` as const)
    lieTo(meeting, 'doles out snapshots', [victim.person], kinds, TRICKLE_MS, (_, packet) => {
      const { content } = packet
      if (content.type === 'snapshot' && held.push(packet) <= SNAPSHOTS_HELD)
        server.release(victim, packet, gapMs * held.length)
      return content.type === 'frame' ? encode('down', { ...content, epoch }) : undefined
    })
    await meeting.run(SNAPSHOTS_HELD * HEARTBEAT_MS)
    for (const leader of meeting.leaders) await removeOrLoseMember(meeting, leader, [victim])
    await meeting.run(random.pick([0, 9000]))
    return `one in ${gapMs} ms`
  }),
  event('new key held up', 2, withGuests, async (meeting, leader) => {
    const kind = meeting.random.pick<PacketKind>([
      'up mask-piece',
      'up epoch-start',
      'down snapshot-request',
      'down epoch-keys',
      'up dismiss',
      'down member-left',
    ])
    lieTo(meeting, 'holds up a key', meeting.people, [kind], meeting.random.pick([3000, 9000]))
    await removeOrLoseMember(meeting, leader)
    return kind
  }),
  event('forged close', 2, openTabs, (meeting, tab) => {
    const reason = meeting.random.pick(CloseReason.options)
    forge(meeting, tab, { type: 'closed', reason })
    return reason
  }),
  event('forged word to a leader', 3, leaders, (meeting, leader) => {
    const { rewriter, recorded } = meeting.server
    const leading = recorded.get('down leading')?.at(-1)?.packet
    const message = meeting.random.pick<ServerMessage>([
      { type: 'not-leading' },
      { type: 'member-left', seat: 1 },
      { type: 'member-left', seat: 1 },
      { type: 'member-arrived', seat: 1 },
      leading ? (meeting.server.rewrite(leading).content as ServerMessage) : { type: 'not-leading' },
    ])
    forge(meeting, leader, rewriter.plausible(message))
    return message.type
  }),
  event('restart', 2, leaders, (meeting) => {
    meeting.tabs.forEach(disconnect)
    meeting.server.restart()
  }),
  event('split', 3, withCoHost, async (meeting, leader) => {
    const { random, server } = meeting
    const moved = [random.pick(coHosts(meeting)), ...followers(meeting).filter(() => random.oneIn(2))]
    for (const { person } of moved) server.splitOff.add(person)
    new Set(moved).forEach(disconnect)
    const lost = await removeOrLoseMember(meeting, leader, random.oneIn(4) ? [] : moved)
    await awaitTakeover(meeting, leader)
    if (lost) server.splitOff.add(lost)
    await comeBack(meeting, lost)
    for (const tab of meeting.leaders) await giveAny(meeting, tab)
    return [...server.splitOff].map(({ name }) => name).join()
  }),
  event('someone crosses a split', 6, whileSplit, ({ server: { splitOff } }, tab) => {
    if (!splitOff.delete(tab.person)) splitOff.add(tab.person)
    disconnect(tab)
  }),
  event('a split heals', 8, splitTabs, healSplit),
  event('order as the leader vanishes', 5, leaders, async (meeting, leader) => {
    const { random } = meeting
    const how = random.pick(WAYS_TO_VANISH)
    const ms = random.pick([1000, 8000])
    const stranger = meeting.people.find((person) => !person.invite && !person.isHost)
    if (stranger && random.oneIn(2)) {
      meeting.note(`join: ${stranger.name}`)
      meeting.open(stranger)
      await meeting.run(200)
    }
    if (how === 'is offline') {
      goOffline(meeting, leader, ms)
      await meeting.run(100)
    }
    if (how === 'is ignored')
      meeting.server.begin({
        name: 'ignores a leader',
        until: meeting.now + ms,
        covers: (tab, { direction }) => tab === leader && direction === 'up',
        apply() {},
      })
    if (random.oneIn(3) || !(await DENY.giveAt(meeting, leader))) await giveAny(meeting, leader)
    await meeting.run(random.pick([0, 0, 20, 300]))
    if (how === 'crashes') crash(leader)
    if (how === 'loses its connection') disconnect(leader)
    if (how === 'sleeps' && !leader.asleep) sleep(meeting, leader, ms)
    await meeting.run(ms / 2)
    return `${how}, ${ms} ms`
  }),
  event('takeover with old state', 8, withCoHost, async (meeting, leader) => {
    const successors = coHosts(meeting)
    const people = successors.map(({ person }) => person)
    lieTo(meeting, 'withholds news', people, ['down snapshot', 'down epoch-keys', 'down charter'], 5000)
    if (meeting.random.oneIn(2)) await giveAny(meeting, leader)
    const lost = await removeOrLoseMember(meeting, leader, meeting.random.oneIn(4) ? [] : successors)
    if (meeting.random.oneIn(2) || leader.asleep) crash(leader)
    else {
      sleep(meeting, leader, TAKEOVER_MS)
      leader.network.cut()
    }
    await awaitTakeover(meeting, leader)
    await comeBack(meeting, lost)
    await meeting.run(meeting.random.pick([0, 2000]))
  }),
  event('host moves to another device', 2, leadingHost, async (meeting, first) => {
    const { stored } = first
    first.network.offline = true
    disconnect(first)
    const second = meeting.open(first.person, {}, stored)
    await meeting.until(() => second.leads && second.screen.phase === 'joined', 2000)
    for (let left = meeting.random.between(1, 3); left > 0; left--) await giveAny(meeting, second)
    await meeting.run(meeting.random.pick([100, 1500]))
    if (meeting.random.oneIn(3)) second.leave()
    meeting.note(`(${first.name} is online again)`)
    first.network.offline = false
  }),
  event('mute and unmute', 3, withGuests, async (meeting, leader) => {
    const { person } = meeting.random.pick(followers(meeting))
    await MUTE.giveAt(meeting, leader, person)
    await meeting.run(meeting.random.pick([300, 1200]))
    await UNMUTE.giveAt(meeting, leader, person)
  }),
]

/** This outlasts a meeting of the usual length, so only some meetings have it. */
export const LONG_ABSENCE = event('long absence', 0, honestFollowers, (meeting, tab) => {
  if (meeting.random.oneIn(2)) return sleep(meeting, tab, LONG_SLEEP_MS)
  goOffline(meeting, tab, LONG_SLEEP_MS)
  return 'offline'
})

export function healSplit(meeting: CheatedMeeting): void {
  splitTabs(meeting).forEach(disconnect)
  meeting.server.splitOff.clear()
}
