import { suiteOf } from '@sotto/he-wasm'
import type { Settings } from '@sotto/protocol'

/** In cores: of the mixing threads, of the mediasoup workers, and of the one thread that joins the two. */
export interface Demand {
  mixing: number
  media: number
  main: number
}

export interface Machine {
  cores: number
  mixingThreads: number
  mediaWorkers: number
}

/** A meeting, as far as its cost goes. */
export interface Shape {
  settings: Settings
  roomSlots: number
  people: number
}

/** Microseconds on the reference core to carry one participant's frames for one tick. `bench load` checks them. */
const TRANSPORT = { media: { each: 40, perKilobyte: 12 }, main: { each: 50, perKilobyte: 4 } }
const NOTHING: Demand = { mixing: 0, media: 0, main: 0 }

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

/**
 * Says what more a machine can take. Planned costs count at once, so that a rush cannot outrun the measurements, and
 * what is measured beyond the plan counts too: a slower core, say, or people who need lanes.
 */
export class Load {
  readonly #machine: Machine
  readonly #share: number
  readonly #meetings: () => Shape[]
  #unplanned = NOTHING

  /** `share` is how much of each part of the machine may be promised. */
  constructor(machine: Machine, share: number, meetings: () => Shape[]) {
    this.#machine = machine
    this.#share = share
    this.#meetings = meetings
  }

  measured(used: Demand): void {
    this.#unplanned = combine(used, this.#planned(), (real, planned) => Math.max(0, real - planned))
  }

  /** How many people a meeting could have. `present` is that meeting as it stands, if it is running. */
  peopleFor(settings: Settings, roomSlots: number, present?: Shape): number {
    const { cores, mixingThreads, mediaWorkers } = this.#machine
    const all = combine(this.#planned(), this.#unplanned, (planned, more) => planned + more)
    const others = combine(all, present ? demandOf(present) : NOTHING, (whole, own) => whole - own)
    const each = demandOf({ settings, roomSlots, people: 1 })
    const share = this.#share
    const people = Math.min(
      (share * cores - totalOf(others)) / totalOf(each),
      (share * mixingThreads - others.mixing) / each.mixing,
      (share * mediaWorkers - others.media) / each.media,
      (share - others.main) / each.main,
      suiteOf(settings).divisible ? Infinity : share / each.mixing,
    )
    return Math.max(0, Math.floor(people))
  }

  #planned(): Demand {
    return this.#meetings().reduce((sum, shape) => combine(sum, demandOf(shape), (a, b) => a + b), NOTHING)
  }
}

const totalOf = ({ mixing, media, main }: Demand): number => mixing + media + main

function combine(a: Demand, b: Demand, by: (a: number, b: number) => number): Demand {
  return { mixing: by(a.mixing, b.mixing), media: by(a.media, b.media), main: by(a.main, b.main) }
}
