// What a server can do to any packet. Each lie lasts for a while, and picks its own kinds and victims.
import { SERVER_MESSAGES } from '../../fuzz/sample-messages.ts'
import { type DecodedPacket, encode } from '../../simulation/packets.ts'
import type { CheatedMeeting } from '../cheated-meeting.ts'
import type { Lie } from '../server/cheating-server.ts'
import { type Candidates, type CheatingEvent, event } from './cheating-event.ts'

const DURATIONS_MS = [600, 2000, 5000, 13_000]
const DELAYS_MS = [100, 600, 1500, 4000, 11_000]
/** The share of packet kinds that one lie covers. Rare kinds get more, since they are seldom met. */
const SHARES = { common: 0.12, rare: 0.3 }
/** Rare packets are for joining and changing keys. A lie that spoiled them all would stop the meeting. */
const MOST_RARE_PACKETS = 3

/** Half of all lies go to a leader, who receives the most kinds of message. */
const victims: Candidates = (meeting) => (meeting.random.oneIn(2) ? meeting.leaders : meeting.tabs)

function memoized<T>(make: (kind: string) => T): (kind: string) => T {
  const made = new Map<string, T>()
  return (kind) => (made.has(kind) ? made : made.set(kind, make(kind))).get(kind)!
}

function lie(name: string, weight: number, create: (meeting: CheatedMeeting) => Lie['apply']): CheatingEvent {
  return event(`server ${name}`, weight, victims, (meeting, { person }) => {
    const { random, server } = meeting
    const [ms, everyone] = [random.pick(DURATIONS_MS), random.oneIn(6)]
    const isChosen = memoized((kind) => {
      const chosen = random.chance(server.isCommon(kind) ? SHARES.common : SHARES.rare)
      if (chosen) meeting.note(`(the server ${name} "${kind}" for ${everyone ? 'everyone' : person.name})`)
      return chosen
    })
    let rareLeft = random.between(1, MOST_RARE_PACKETS)
    server.begin({
      name,
      until: meeting.now + ms,
      covers: (tab, { kind }) =>
        (everyone || tab.person === person) &&
        (server.isCommon(kind) ? isChosen(kind) : rareLeft > 0 && isChosen(kind) && rareLeft-- > 0),
      apply: create(meeting),
    })
    return `${ms} ms`
  })
}

export const LIES: readonly CheatingEvent[] = [
  lie('drops', 4, ({ random }) => {
    const share = random.pick([0.3, 1, 1])
    return (_, packet) => (random.chance(share) ? undefined : packet)
  }),
  lie('delays', 3, ({ random, server }) => {
    const ms = random.pick(DELAYS_MS)
    return (tab, packet) => server.release(tab, packet, ms)
  }),
  lie('repeats', 3, ({ random, server }) => {
    const [times, ms] = [random.size(3), random.pick([0, 0, ...DELAYS_MS])]
    return (tab, packet) => {
      for (let i = 1; i <= times; i++) server.release(tab, packet, i * ms)
      return packet
    }
  }),
  lie('reorders', 3, ({ random, server }) => {
    const mostMs = random.pick(DELAYS_MS)
    return (tab, packet) => server.release(tab, packet, random.below(mostMs))
  }),
  lie('rewrites', 8, ({ random, server }) => {
    const choiceFor = memoized(() => (random.oneIn(3) ? undefined : server.rewriter.choose()))
    return (_, packet) => server.rewrite(packet, choiceFor(packet.kind))
  }),
  lie('misdelivers', 2, (meeting) => (_, packet) => {
    const other = meeting.random.pick(meeting.tabs)
    if (other) meeting.server.release(other, packet)
    return packet
  }),
  event('server replays', 4, victims, ({ random, server }, tab) => {
    const kinds = Array.from({ length: random.size(2) }, () => {
      const all = random.pick([...server.recorded.values()])
      const own = all.filter((one) => one.tab.person === tab.person)
      const { packet } = random.pick(own.length > 0 && !random.oneIn(4) ? own : all)
      server.inject('replays', tab, packet)
      return packet.kind
    })
    return kinds.join(', ')
  }),
  event('server forges', 4, victims, ({ random, server }, tab) => {
    const forged = Array.from({ length: random.size(2) }, () => {
      const sample = encode('down', server.rewriter.plausible(random.pick(SERVER_MESSAGES)))
      const packet = random.oneIn(2) ? server.rewrite(sample) : sample
      server.inject('forges', tab, packet)
      return describe(packet)
    })
    return forged.join(', ')
  }),
]

function describe({ content }: DecodedPacket): string {
  return JSON.stringify(content, (_, value: unknown) =>
    value instanceof Uint8Array ? undefined : value,
  ).slice(0, 120)
}
