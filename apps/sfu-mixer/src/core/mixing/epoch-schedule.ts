import { LIMITS, UploadKind } from '@sotto/protocol'
import type { MaskStore } from './mask-store.ts'
import type { UpdateHeader } from './mask-update.ts'
import { type EpochState, MixEpoch } from './mix-epoch.ts'

interface EpochEvents {
  onStarted(epoch: number): void
  onApplied(update: UpdateHeader): void
}

/** `startsAt` is a tick. It is 0 for the current epoch, and absent for one that is being prepared. */
export type EpochPlan = (EpochState & { startsAt?: number })[]

/** A tick by which every scheduled mask update has been applied. */
const FAR_FUTURE = Number.MAX_SAFE_INTEGER

/** A new leader may announce an epoch before the previous leader's has begun. Senders know of both. */
const MAX_ANNOUNCED = 2

/** A meeting's epochs: the current one, those announced for a later tick, and one being prepared. */
export class EpochSchedule {
  current: MixEpoch | undefined
  readonly #store: MaskStore
  readonly #events: EpochEvents
  readonly #announced: { epoch: MixEpoch; startsAt: number }[] = []
  #preparing: MixEpoch | undefined

  constructor(store: MaskStore, events: EpochEvents) {
    this.#store = store
    this.#events = events
  }

  /** The epoch for which the leader is sending keys and masks. */
  get newest(): MixEpoch | undefined {
    return this.#all().at(-1)
  }

  find(number: number): MixEpoch | undefined {
    return this.#all().find((epoch) => epoch.number === number)
  }

  get plan(): EpochPlan {
    return this.#all().map((epoch) => ({
      ...epoch.stateAt(FAR_FUTURE),
      startsAt: epoch === this.current ? 0 : this.#announced.find((one) => one.epoch === epoch)?.startsAt,
    }))
  }

  /** Adopts the plan of the leader's node. Returns false if seats here use an epoch that it lacks. */
  adopt(plan: EpochPlan): boolean {
    const own = this.#all()
    const kept = plan.map((state) => own.find((epoch) => sameState(epoch.stateAt(FAR_FUTURE), state)))
    const outdated = own.filter((epoch) => !kept.includes(epoch))
    if (outdated.some((epoch) => epoch !== this.#preparing && epoch.seats.size > 0)) return false
    for (const epoch of outdated) epoch.close()
    this.current = this.#preparing = undefined
    this.#announced.length = 0
    plan.forEach((state, i) => {
      const epoch = kept[i] ?? new MixEpoch(state, this.#store)
      // Seats here lack the keys of a generation that they missed. They go on in theirs until they are sent the next.
      if (epoch.seats.size === 0) epoch.announceGeneration(state.generation, 0)
      if (state.startsAt === undefined) this.#preparing = epoch
      else if (state.startsAt === 0 && !this.current) this.current = epoch
      else this.#announced.push({ epoch, startsAt: state.startsAt })
    })
    this.withdrawUpdates()
    return true
  }

  withdrawUpdates(): void {
    for (const epoch of this.#all()) epoch.withdraw(UploadKind.options)
  }

  open(number: number, sessionTag = 0): boolean {
    const last = this.newest?.number
    if (number <= (last ?? 0) || number > (last ?? LIMITS.firstEpoch) + LIMITS.epochStep) return false
    this.#preparing?.close()
    this.#preparing = new MixEpoch(
      { number, sessionTag, generation: 0, versions: [], roomSlots: 1 },
      this.#store,
    )
    return true
  }

  /** An epoch is announced by its first generation. */
  announce(number: number, generation: number, tick: number): boolean {
    const epoch = this.find(number)
    epoch?.announceGeneration(generation, tick)
    if (!epoch || epoch !== this.#preparing) return epoch !== undefined
    if (this.#announced.length === MAX_ANNOUNCED) this.#announced.pop()!.epoch.close()
    this.#announced.push({ epoch, startsAt: tick })
    this.#preparing = undefined
    return true
  }

  /** Called between two ticks, so that a whole tick is mixed with one epoch and one version of its masks. */
  beginTick(tick: number): void {
    for (const epoch of this.#all())
      for (const update of epoch.applyCommitted(tick)) this.#events.onApplied(update)
    const due = this.#announced.findLastIndex(({ startsAt }) => startsAt <= tick)
    for (const { epoch } of this.#announced.splice(0, due + 1)) {
      this.current?.close()
      this.current = epoch
      this.#events.onStarted(epoch.number)
    }
  }

  remove(seat: number): void {
    for (const epoch of this.#all()) epoch.remove(seat)
  }

  dropMasks(seat: number): void {
    for (const epoch of this.#all()) epoch.dropMasks(seat)
  }

  #all(): MixEpoch[] {
    return [this.current, ...this.#announced.map(({ epoch }) => epoch), this.#preparing].filter(
      (epoch) => epoch !== undefined,
    )
  }
}

function sameState(a: EpochState, b: EpochState): boolean {
  return a.number === b.number && a.sessionTag === b.sessionTag && a.versions.join() === b.versions.join()
}
