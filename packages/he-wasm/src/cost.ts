// What a meeting takes of a server, by figures from the reference core. Servers admit by it, and hosts plan by it.
import type { Machine, Settings } from '@sotto/protocol'
import { suiteOf } from './suite.ts'

/** In cores: of the mixing threads, of the mediasoup workers, and of the one thread that joins the two. */
export interface Demand {
  mixing: number
  media: number
  main: number
}

export interface Shape {
  settings: Settings
  roomSlots: number
  people: number
}

export const NO_DEMAND: Demand = { mixing: 0, media: 0, main: 0 }

/** Microseconds to carry one participant's two frames of a tick. `bench load` sets them beside what it measures. */
const TRANSPORT = { media: { each: 40, perKilobyte: 12 }, main: { each: 50, perKilobyte: 4 } }

export function demandOf({ settings, roomSlots, people }: Shape): Demand {
  const suite = suiteOf(settings)
  const cores = (micros: number): number => (people * micros) / (1000 * settings.batchMs)
  const kilobytes = (suite.upBytes + suite.downBytes) / 1000
  const { media, main } = TRANSPORT
  return {
    mixing: cores(suite.workMicros({ mutes: settings.muteMasks, roomSlots })),
    media: cores(media.each + kilobytes * media.perKilobyte),
    main: cores(main.each + kilobytes * main.perKilobyte),
  }
}

/** How many people a machine can carry in one meeting, beside what `others` take. */
export function peopleOn(
  machine: Machine,
  settings: Settings,
  roomSlots: number,
  others = NO_DEMAND,
): number {
  const { cores, mixingThreads, mediaWorkers, share } = machine
  const each = demandOf({ settings, roomSlots, people: 1 })
  const people = Math.min(
    (share * cores - totalOf(others)) / totalOf(each),
    (share * mixingThreads - others.mixing) / each.mixing,
    (share * mediaWorkers - others.media) / each.media,
    (share - others.main) / each.main,
    suiteOf(settings).divisible ? Infinity : share / each.mixing,
  )
  return Math.max(0, Math.floor(people))
}

const totalOf = ({ mixing, media, main }: Demand): number => mixing + media + main
