// Lies and mishaps that do harm only together, or at the right moment. Chance alone would seldom line them up.
import { BEAT_MS, CloseReason, type ServerMessage } from '@sotto/protocol'
import type { SimulatedPerson } from '../../simulation/simulated-person.ts'
import type { Lie } from '../server/cheating-server.ts'
import { type DecodedPacket, encode } from '../../simulation/decoded-packet.ts'
import type { SimulatedTab } from '../../simulation/simulated-tab.ts'
import type { CheatedMeeting } from '../cheated-meeting.ts'
import { type CheatingEvent, event } from './cheating-event.ts'
import { ADMIT, DENY, give, giveAny, MUTE, REMOVE, UNMUTE } from './orders.ts'
import { crash, followers, joined, leave, LONG_SLEEP_MS, sleep, write } from './people.ts'

/** Long enough for any co-host's turn to take over. */
const TAKEOVER_MS = 9000
const SNAPSHOTS_HELD = 3
const DOLING_MS = 16_000
/** Far enough above the usual numbers that a leader cannot count on from it. */
const HIGH_EPOCH = 100_000

const leaders = (world: CheatedMeeting): SimulatedTab[] => world.leaders
const honestFollowers = (world: CheatedMeeting): SimulatedTab[] =>
  followers(world).filter(({ person }) => !person.altered)
const coHosts = (world: CheatedMeeting): SimulatedTab[] =>
  followers(world).filter(({ screen }) => screen.me?.coHost)
const withCoHost = (world: CheatedMeeting): SimulatedTab[] => (coHosts(world).length > 0 ? world.leaders : [])
const withGuests = (world: CheatedMeeting): SimulatedTab[] =>
  followers(world).length > 1 ? world.leaders : []

/** For so long, these kinds of packet to or from these people go through `tell`. */
function lieTo(
  world: CheatedMeeting,
  name: string,
  people: readonly SimulatedPerson[],
  kinds: readonly string[],
  ms: number,
  tell: Lie['tell'],
): void {
  world.server.begin({
    name,
    until: world.now + ms,
    covers: ({ person }, { kind }) => people.includes(person) && kinds.includes(kind),
    tell,
  })
}

function withholdNews(world: CheatedMeeting, people: readonly SimulatedPerson[], ms: number): void {
  lieTo(world, 'withholds news', people, ['down snapshot', 'down keys', 'down charter'], ms, () => [])
}

function forge(world: CheatedMeeting, tab: SimulatedTab, message: ServerMessage): void {
  world.server.inject('forges', tab, encode('down', message))
}

function disconnect({ network: wire }: SimulatedTab): void {
  if (!wire.hub) return
  wire.cut()
  wire.reset()
}

function lieAboutLastEpoch(world: CheatedMeeting, ms: number, lastEpoch: number, resumed?: boolean): void {
  lieTo(world, 'lies about the last epoch', world.people, ['down leading'], ms, (_, { content }) =>
    content.type === 'leading'
      ? [encode('down', { ...content, lastEpoch, resumed: resumed ?? content.resumed })]
      : [],
  )
}

export function raiseFirstEpoch(world: CheatedMeeting): void {
  world.note('(the server starts the epochs from a high number)')
  lieAboutLastEpoch(world, 100, HIGH_EPOCH)
}

/** Someone loses the key, by removal or by leaving. Then someone else writes. */
async function loseSomeone(
  world: CheatedMeeting,
  leader: SimulatedTab,
  spared: readonly SimulatedTab[] = [],
): Promise<SimulatedPerson | undefined> {
  const tab = world.random.pick(followers(world).filter((one) => !spared.includes(one) && !one.person.isHost))
  if (!tab) return undefined
  if (world.random.oneIn(6)) {
    world.note(`leave: ${tab.label}`)
    leave(tab)
  } else await give(world, leader, REMOVE, tab.person)
  await world.run(world.random.pick([100, 700, 2500]))
  const writer = world.random.pick(joined(world))
  if (writer) world.note(`write: ${writer.label} (${write(world, writer)})`)
  return tab.person
}

/** Whoever was put out tries again, from a browser that may have forgotten it, and whoever leads lets them in. */
async function comeBack(world: CheatedMeeting, person: SimulatedPerson | undefined): Promise<void> {
  if (!person) return
  world.note(`return: ${person.name}`)
  world.open(person, {}, world.random.pick(person.stored))
  await world.run(400)
  for (const leader of world.leaders) await give(world, leader, ADMIT, person)
}

async function awaitTakeover(world: CheatedMeeting, from: SimulatedTab): Promise<void> {
  await world.until(() => world.leaders.some((tab) => tab !== from), TAKEOVER_MS)
  await world.run(world.random.pick([0, 200, 2000]))
}

export const STRATEGIES: readonly CheatingEvent[] = [
  event('lowered epoch', 6, withGuests, async (world, leader) => {
    const { random } = world
    if (leader.screen.epoch < HIGH_EPOCH && !random.oneIn(3)) {
      lieAboutLastEpoch(world, 1000, HIGH_EPOCH)
      disconnect(leader)
      await world.until(() => leader.screen.epoch > HIGH_EPOCH, 3000)
    }
    const lastEpoch = random.pick([0, 1, 1, 1, Math.max(0, leader.screen.epoch - 1)])
    lieAboutLastEpoch(world, 12_000, lastEpoch, false)
    if (random.oneIn(4)) forge(world, leader, { type: 'not-leading' })
    else disconnect(leader)
    await world.run(random.pick([1000, 3000]))
    await loseSomeone(world, leader)
    await world.run(2000)
    return `to ${lastEpoch}`
  }),
  event('cues that name no epoch', 2, withGuests, async (world, leader) => {
    lieTo(world, 'names no epoch', [leader.person], ['down cue'], 10_000, (_, { content }) =>
      content.type === 'cue' ? [encode('down', { ...content, epoch: 0 })] : [],
    )
    await loseSomeone(world, leader)
  }),
  event('snapshots doled out', 6, honestFollowers, async (world, victim) => {
    const { random, server } = world
    const [held, gapMs, { epoch }] = [[] as DecodedPacket[], random.pick([2500, 6000]), victim.screen]
    // All else that could raise the warning is kept away, and so is any frame that would make the client come in again.
    const kinds = ['snapshot', 'keys', 'presence', 'greet', 'frame'].map((type) => `down ${type}`)
    lieTo(world, 'doles out snapshots', [victim.person], kinds, DOLING_MS, (_, packet) => {
      const { content } = packet
      if (content.type === 'snapshot' && held.push(packet) <= SNAPSHOTS_HELD)
        server.release(victim, packet, gapMs * held.length)
      return content.type === 'frame' ? [encode('down', { ...content, epoch })] : []
    })
    await world.run(SNAPSHOTS_HELD * BEAT_MS)
    for (const leader of world.leaders) await loseSomeone(world, leader, [victim])
    await world.run(random.pick([0, 9000]))
    return `one in ${gapMs} ms`
  }),
  event('new key held up', 2, withGuests, async (world, leader) => {
    const kind = world.random.pick([
      'up mask-piece',
      'up start-epoch',
      'down cue',
      'down keys',
      'up dismiss',
      'down left',
    ])
    lieTo(world, 'holds up a key', world.people, [kind], world.random.pick([3000, 9000]), () => [])
    await loseSomeone(world, leader)
    return kind
  }),
  event(
    'forged close',
    2,
    ({ tabs }) => tabs,
    (world, tab) => {
      const reason = world.random.pick(CloseReason.options)
      forge(world, tab, { type: 'closed', reason })
      return reason
    },
  ),
  event('forged word to a leader', 3, leaders, (world, leader) => {
    const { rewriter, recorded } = world.server
    const leading = recorded.get('down leading')?.at(-1)?.packet
    const message = world.random.pick<ServerMessage>([
      { type: 'not-leading' },
      { type: 'left', seat: 1 },
      { type: 'left', seat: 1 },
      { type: 'arrived', seat: 1 },
      leading ? (world.server.rewrite(leading).content as ServerMessage) : { type: 'not-leading' },
    ])
    forge(world, leader, rewriter.plausible(message))
    return message.type
  }),
  event('restart', 2, leaders, (world) => {
    world.tabs.forEach(disconnect)
    world.server.restart()
  }),
  event('split', 3, withCoHost, async (world, leader) => {
    const { random, server } = world
    const moved = [random.pick(coHosts(world)), ...followers(world).filter(() => random.oneIn(2))]
    for (const { person } of moved) server.splitOff.add(person)
    new Set(moved).forEach(disconnect)
    const lost = await loseSomeone(world, leader, random.oneIn(4) ? [] : moved)
    await awaitTakeover(world, leader)
    if (lost) server.splitOff.add(lost)
    await comeBack(world, lost)
    for (const tab of world.leaders) await giveAny(world, tab)
    return [...server.splitOff].map(({ name }) => name).join()
  }),
  event(
    'someone crosses a split',
    6,
    (world) => (world.server.splitOff.size > 0 ? world.tabs : []),
    ({ server: { splitOff } }, tab) => {
      if (!splitOff.delete(tab.person)) splitOff.add(tab.person)
      disconnect(tab)
    },
  ),
  event(
    'a split heals',
    8,
    (world) => world.tabs.filter(({ person }) => world.server.splitOff.has(person)),
    (world) => healSplit(world),
  ),
  event('order as the leader vanishes', 5, leaders, async (world, leader) => {
    const { random } = world
    const how = random.pick([
      'crashes',
      'loses its connection',
      'is offline',
      'is ignored',
      'sleeps',
    ] as const)
    const ms = random.pick([1000, 8000])
    const stranger = world.people.find((person) => !person.invite && !person.isHost)
    if (stranger && random.oneIn(2)) {
      world.note(`join: ${stranger.name}`)
      world.open(stranger)
      await world.run(200)
    }
    if (how === 'is offline') {
      leader.network.offline = true
      world.sim.scheduler.after(ms, () => void (leader.network.offline = false))
      disconnect(leader)
      await world.run(100)
    }
    if (how === 'is ignored')
      world.server.begin({
        name: 'ignores a leader',
        until: world.now + ms,
        covers: (tab, { direction }) => tab === leader && direction === 'up',
        tell: () => [],
      })
    if (random.oneIn(3) || !(await give(world, leader, DENY))) await giveAny(world, leader)
    await world.run(random.pick([0, 0, 20, 300]))
    if (how === 'crashes') crash(leader)
    if (how === 'loses its connection') disconnect(leader)
    if (how === 'sleeps' && !leader.asleep) sleep(world, leader, ms)
    await world.run(ms / 2)
    return `${how}, ${ms} ms`
  }),
  event('takeover with old state', 8, withCoHost, async (world, leader) => {
    const heirs = coHosts(world)
    withholdNews(
      world,
      heirs.map(({ person }) => person),
      5000,
    )
    if (world.random.oneIn(2)) await giveAny(world, leader)
    const lost = await loseSomeone(world, leader, world.random.oneIn(4) ? [] : heirs)
    if (world.random.oneIn(2) || leader.asleep) crash(leader)
    else {
      sleep(world, leader, TAKEOVER_MS)
      leader.network.cut()
    }
    await awaitTakeover(world, leader)
    await comeBack(world, lost)
    await world.run(world.random.pick([0, 2000]))
  }),
  event(
    'host moves to another device',
    2,
    (world) => world.leaders.filter(({ person }) => person.isHost),
    async (world, first) => {
      const { stored } = first
      first.network.offline = true
      disconnect(first)
      const second = world.open(first.person, {}, stored)
      await world.until(() => second.leads && second.screen.phase === 'joined', 2000)
      for (let left = world.random.between(1, 3); left > 0; left--) await giveAny(world, second)
      await world.run(world.random.pick([100, 1500]))
      if (world.random.oneIn(3)) leave(second)
      world.note(`(${first.label} is online again)`)
      first.network.offline = false
    },
  ),
  event('mute and unmute', 3, withGuests, async (world, leader) => {
    const { person } = world.random.pick(followers(world))
    await give(world, leader, MUTE, person)
    await world.run(world.random.pick([300, 1200]))
    await give(world, leader, UNMUTE, person)
  }),
]

/** It takes longer than a whole meeting of the usual length, so only some have it. */
export const LONG_ABSENCE = event('long absence', 0, honestFollowers, (world, tab) => {
  if (world.random.oneIn(2)) return sleep(world, tab, LONG_SLEEP_MS)
  tab.network.offline = true
  disconnect(tab)
  world.sim.scheduler.after(LONG_SLEEP_MS, () => void (tab.network.offline = false))
  return 'offline'
})

export function healSplit({ tabs, server: { splitOff } }: CheatedMeeting): void {
  tabs.filter(({ person }) => splitOff.has(person)).forEach(disconnect)
  splitOff.clear()
}
