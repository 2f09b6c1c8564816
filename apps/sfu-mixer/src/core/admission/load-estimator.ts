import {
  type CpuDemand,
  demandOf,
  headroomFactor,
  maxPeopleOn,
  type MeetingShape,
  NO_DEMAND,
} from '@sotto/he-wasm'
import type { MachineResources, Settings } from '@sotto/protocol'
import type { ServerStats } from '../common/server-stats.ts'

/** With this share of recent ticks late, the machine has no room. A browser beside the server causes a tenth. */
const MOST_LATE_SHARE = 0.25
/** Fewer ticks than this between two measurements say too little. */
const FEWEST_TICKS = 25
/** So many measurements in a row must agree, so that a program which starts on the same machine turns nobody away. */
const MEASUREMENTS = 5

/**
 * Estimates how much more this machine can carry. Planned costs count at once, so a rush of joins cannot
 * outrun the measurements. Use beyond the plan, as from extra lanes, counts as well.
 * Other programs' use of the cores cannot be seen, but shows in ticks that run late.
 */
export class LoadEstimator {
  used = NO_DEMAND
  readonly #machine: MachineResources
  readonly #meetings: () => MeetingShape[]
  #unplanned = NO_DEMAND
  #counted = { ticks: 0, ticksLate: 0 }
  #lateShares = Array<number>(MEASUREMENTS).fill(0)

  constructor(machine: MachineResources, meetings: () => MeetingShape[]) {
    this.#machine = machine
    this.#meetings = meetings
  }

  get planned(): CpuDemand {
    return this.#meetings().reduce(
      (sum, shape) => combine(sum, this.#demandOf(shape), (a, b) => a + b),
      NO_DEMAND,
    )
  }

  recordUsage(used: CpuDemand): void {
    this.used = used
    this.#unplanned = combine(used, this.planned, (real, planned) => Math.max(0, real - planned))
  }

  /** Takes the server's running totals. */
  recordTicks({ ticks, ticksLate }: Pick<ServerStats, 'ticks' | 'ticksLate'>): void {
    const share = (ticksLate - this.#counted.ticksLate) / Math.max(FEWEST_TICKS, ticks - this.#counted.ticks)
    this.#lateShares = [...this.#lateShares.slice(1), share]
    this.#counted = { ticks, ticksLate }
  }

  /** How many more people would fit, in a meeting with these settings and rooms. */
  roomFor(settings: Settings, roomSlots = 1): number {
    return this.#runsLate ? 0 : maxPeopleOn(this.#machine, settings, roomSlots, this.#committed)
  }

  fits(wanted: MeetingShape, present: MeetingShape): boolean {
    const others = combine(this.#committed, this.#demandOf(present), (whole, own) => whole - own)
    return wanted.people === 0 || headroomFactor(this.#machine, wanted, others) >= 1
  }

  /** Never, once the operator has allowed more than the whole processor. */
  get #runsLate(): boolean {
    return this.#machine.share <= 1 && Math.min(...this.#lateShares) > MOST_LATE_SHARE
  }

  #demandOf(shape: MeetingShape): CpuDemand {
    return demandOf(shape, this.#machine.slowness)
  }

  get #committed(): CpuDemand {
    return combine(this.planned, this.#unplanned, (planned, more) => planned + more)
  }
}

function combine(a: CpuDemand, b: CpuDemand, by: (a: number, b: number) => number): CpuDemand {
  return { mixing: by(a.mixing, b.mixing), media: by(a.media, b.media), main: by(a.main, b.main) }
}
