// What a meeting costs a server, by a reference machine's timings and this one's slowness. Servers admit and hosts plan by it.
import type { MachineResources, Settings } from '@sotto/protocol'
import { type CpuDemand, NO_DEMAND, transportDemand } from './cpu-demand.ts'
import { linesDemand, type LinesShape } from './lines/index.ts'
import { suiteOf } from './suite-of.ts'
import { sumsBytes } from './sums.ts'

export interface MeetingShape extends LinesShape {
  settings: Settings
  roomSlots: number
  people: number
  /** Those of them who only listen, and cost no mixing. */
  audience?: number
  /** Whether it exchanges partial sums with other nodes of a cluster. */
  exchangesSums?: boolean
}

/** An estimate, for sending a tick's partial sums to three other nodes and adding theirs. */
const EXCHANGE_MICROS_PER_KB = 15

export function demandOf(shape: MeetingShape, slowness = 1): CpuDemand {
  const [mix, lines] = [mixDemand(shape), linesDemand(shape)]
  const cores = (part: keyof CpuDemand): number => slowness * (mix[part] + lines[part])
  return { mixing: cores('mixing'), media: cores('media'), main: cores('main') }
}

function mixDemand({ settings, roomSlots, people, audience = 0, exchangesSums }: MeetingShape): CpuDemand {
  if (settings.switchboard) return NO_DEMAND
  const suite = suiteOf(settings)
  const { media, main } = transportDemand(people, suite.upBytes + suite.downBytes, settings.batchMs)
  const mixingMicros = (people - audience) * suite.workMicros({ mutes: settings.muteMasks, roomSlots })
  const exchangeMicros =
    exchangesSums && suite.divisible ? (EXCHANGE_MICROS_PER_KB * sumsBytes(settings, roomSlots)) / 1000 : 0
  const tickMicros = 1000 * settings.batchMs
  return { mixing: mixingMicros / tickMicros, media, main: main + exchangeMicros / tickMicros }
}

/** How many people a machine can carry in one meeting, beside the demand of `others`. */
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
  { cores, mixingThreads, mediaWorkers, share, slowness = 1 }: MachineResources,
  shape: MeetingShape,
  others: CpuDemand,
): number {
  const own = demandOf(shape, slowness)
  return Math.min(
    (share * cores - totalCores(others)) / totalCores(own),
    (share * mixingThreads - others.mixing) / own.mixing,
    (share * mediaWorkers - others.media) / own.media,
    (share - others.main) / own.main,
    suiteOf(shape.settings).divisible ? Infinity : share / own.mixing,
    // A meeting's private lines are answered on one thread.
    share / (slowness * linesDemand(shape).mixing),
  )
}

const totalCores = ({ mixing, media, main }: CpuDemand): number => mixing + media + main
