import { type Demand, demandOf, NO_DEMAND, peopleOn, type Shape } from '@sotto/he-wasm/cost'
import type { Machine, Settings } from '@sotto/protocol'

/**
 * Says what more a machine can take. Planned costs count at once, so that a rush cannot outrun the measurements, and
 * what is measured beyond the plan counts too: a slower core, say, or people who need lanes.
 */
export class Load {
  used = NO_DEMAND
  readonly #machine: Machine
  readonly #meetings: () => Shape[]
  #unplanned = NO_DEMAND

  constructor(machine: Machine, meetings: () => Shape[]) {
    this.#machine = machine
    this.#meetings = meetings
  }

  get planned(): Demand {
    return this.#meetings().reduce((sum, shape) => combine(sum, demandOf(shape), (a, b) => a + b), NO_DEMAND)
  }

  measured(used: Demand): void {
    this.used = used
    this.#unplanned = combine(used, this.planned, (real, planned) => Math.max(0, real - planned))
  }

  /** How many people a meeting could have. `present` is that meeting as it stands, if it is running. */
  peopleFor(settings: Settings, roomSlots: number, present?: Shape): number {
    const all = combine(this.planned, this.#unplanned, (planned, more) => planned + more)
    const others = combine(all, present ? demandOf(present) : NO_DEMAND, (whole, own) => whole - own)
    return peopleOn(this.#machine, settings, roomSlots, others)
  }
}

function combine(a: Demand, b: Demand, by: (a: number, b: number) => number): Demand {
  return { mixing: by(a.mixing, b.mixing), media: by(a.media, b.media), main: by(a.main, b.main) }
}
