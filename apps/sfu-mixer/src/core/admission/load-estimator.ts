import {
  type CpuDemand,
  demandOf,
  headroomFactor,
  maxPeopleOn,
  type MeetingShape,
  NO_DEMAND,
} from '@sotto/he-wasm'
import type { MachineResources, Settings } from '@sotto/protocol'

/**
 * Estimates how much more this machine can carry. Planned costs count at once, so a rush of joins cannot
 * outrun the measurements. Use beyond the plan, from a slower CPU or from extra lanes, counts as well.
 */
export class LoadEstimator {
  used = NO_DEMAND
  readonly #machine: MachineResources
  readonly #meetings: () => MeetingShape[]
  #unplanned = NO_DEMAND

  constructor(machine: MachineResources, meetings: () => MeetingShape[]) {
    this.#machine = machine
    this.#meetings = meetings
  }

  get planned(): CpuDemand {
    return this.#meetings().reduce((sum, shape) => combine(sum, demandOf(shape), (a, b) => a + b), NO_DEMAND)
  }

  recordUsage(used: CpuDemand): void {
    this.used = used
    this.#unplanned = combine(used, this.planned, (real, planned) => Math.max(0, real - planned))
  }

  /** How many more people would fit, in a new meeting without breakout rooms. */
  roomFor(settings: Settings): number {
    return maxPeopleOn(this.#machine, settings, 1, this.#committed)
  }

  fits(wanted: MeetingShape, present: MeetingShape): boolean {
    const others = combine(this.#committed, demandOf(present), (whole, own) => whole - own)
    return wanted.people === 0 || headroomFactor(this.#machine, wanted, others) >= 1
  }

  get #committed(): CpuDemand {
    return combine(this.planned, this.#unplanned, (planned, more) => planned + more)
  }
}

function combine(a: CpuDemand, b: CpuDemand, by: (a: number, b: number) => number): CpuDemand {
  return { mixing: by(a.mixing, b.mixing), media: by(a.media, b.media), main: by(a.main, b.main) }
}
