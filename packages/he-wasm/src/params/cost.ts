// What a meeting takes of a server, by figures from the reference core. Servers admit by it, and hosts plan by it.
import { type MachineResources, type RetrievalMethod, type Settings, subroundMsOf } from '@sotto/protocol'
import { pirCostOf, methodFor, PIR_SCHEMES } from './lines/index.ts'
import { suiteOf } from './suite.ts'
import { sumsBytes } from './sums.ts'

/** In cores: of the mixing threads, of the mediasoup workers, and of the one thread that joins the two. */
export interface CpuDemand {
  mixing: number
  media: number
  main: number
}

export interface MeetingShape {
  settings: Settings
  roomSlots: number
  people: number
  /** Those of them who only listen, and cost no mixing. */
  audience?: number
  /** Whether it has sums to trade with other nodes. */
  trades?: boolean
  /** With private lines on: the people on other nodes, who have mailboxes too, and the method that the host wants. */
  lines?: { elsewhere: number; method?: RetrievalMethod }
}

export const NO_DEMAND: CpuDemand = { mixing: 0, media: 0, main: 0 }

/** Microseconds to carry one participant's two frames of a tick. `bench load` sets them beside what it measures. */
const TRANSPORT = { media: { each: 40, perKilobyte: 12 }, main: { each: 50, perKilobyte: 4 } }

/** An estimate, for sending a tick's sums to three other nodes and adding theirs. */
const TRADE_PER_KILOBYTE = 15

export function demandOf(shape: MeetingShape): CpuDemand {
  const [room, lines] = [roomDemand(shape), linesDemand(shape)]
  return { mixing: room.mixing + lines.mixing, media: room.media + lines.media, main: room.main + lines.main }
}

function linesDemand({ settings, people, lines }: MeetingShape): CpuDemand {
  if (!lines && !settings.switchboard) return NO_DEMAND
  const mailboxes = Math.max(1, people + (lines?.elsewhere ?? 0))
  const method = methodFor(mailboxes, lines?.method)
  const subroundMicros = 1000 * subroundMsOf(method)
  const kilobytes = PIR_SCHEMES[method].answerBytes(mailboxes) / 1000
  const carrying = ({ each, perKilobyte }: typeof TRANSPORT.main): number =>
    (people * (each + kilobytes * perKilobyte)) / subroundMicros
  return {
    mixing:
      people * pirCostOf(method, mailboxes).cores +
      PIR_SCHEMES[method].workMicros(mailboxes).database / subroundMicros,
    media: carrying(TRANSPORT.media),
    main: carrying(TRANSPORT.main),
  }
}

function roomDemand({ settings, roomSlots, people, audience = 0, trades }: MeetingShape): CpuDemand {
  if (settings.switchboard) return NO_DEMAND
  const suite = suiteOf(settings)
  const cores = (micros: number): number => (people * micros) / (1000 * settings.batchMs)
  const kilobytes = (suite.upBytes + suite.downBytes) / 1000
  const { media, main } = TRANSPORT
  const tradeMicros =
    trades && suite.divisible ? (TRADE_PER_KILOBYTE * sumsBytes(settings, roomSlots)) / 1000 : 0
  return {
    mixing:
      cores(suite.workMicros({ mutes: settings.muteMasks, roomSlots })) * (1 - audience / (people || 1)),
    media: cores(media.each + kilobytes * media.perKilobyte),
    main: cores(main.each + kilobytes * main.perKilobyte) + tradeMicros / (1000 * settings.batchMs),
  }
}

/** How many people a machine can carry in one meeting, beside what `others` take. */
export function maxPeopleOn(
  machine: MachineResources,
  settings: Settings,
  roomSlots: number,
  others = NO_DEMAND,
): number {
  return Math.max(0, Math.floor(headroomFactor(machine, { settings, roomSlots, people: 1 }, others)))
}

/** By what factor a meeting could grow before it filled the machine. */
export function headroomFactor(
  { cores, mixingThreads, mediaWorkers, share }: MachineResources,
  shape: MeetingShape,
  others: CpuDemand,
): number {
  const own = demandOf(shape)
  return Math.min(
    (share * cores - totalOf(others)) / totalOf(own),
    (share * mixingThreads - others.mixing) / own.mixing,
    (share * mediaWorkers - others.media) / own.media,
    (share - others.main) / own.main,
    suiteOf(shape.settings).divisible ? Infinity : share / own.mixing,
    // A meeting's lines stay on one thread.
    share / linesDemand(shape).mixing,
  )
}

const totalOf = ({ mixing, media, main }: CpuDemand): number => mixing + media + main
