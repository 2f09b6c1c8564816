import type { Actor } from '../simulation/simulation.ts'
import type { ModelCoverage } from './model-coverage.ts'
import type { ModelPerson, ReferenceModel } from './reference-model.ts'

/** Thrown when the simulated meeting differs from the reference model. */
export class ModelMismatch extends Error {}

/** An order cannot take effect without a leader, so its delay is counted only while there is one. */
export interface Clocks {
  wall: number
  /** Runs while a leader is connected. */
  led: number
  /** Runs while that leader can also change the masks in force. */
  masks: number
}

interface Condition {
  name: string
  holds(model: ReferenceModel, listener: ModelPerson, speaker: ModelPerson): boolean
  /** A voice may still be heard for this long after the condition last held. */
  windowMs: number
  clock: keyof Clocks
}

/** All must hold for a voice to be heard. Their windows differ: a move gives notice, and a mute does not. */
const CONDITIONS: readonly Condition[] = [
  { name: 'listener is here', holds: (_, listener) => hasNotLeft(listener), windowMs: 100, clock: 'wall' },
  { name: 'speaker is here', holds: (_, __, speaker) => hasNotLeft(speaker), windowMs: 300, clock: 'wall' },
  { name: 'neither is removed', holds: (_, a, b) => !a.removed && !b.removed, windowMs: 300, clock: 'led' },
  { name: 'own mute is off', holds: (_, __, speaker) => !speaker.selfMuted, windowMs: 300, clock: 'wall' },
  { name: 'host mute is off', holds: (_, __, speaker) => !speaker.hostMuted, windowMs: 1000, clock: 'masks' },
  {
    name: 'rooms allow it',
    holds: (model, listener, speaker) => model.together(listener, speaker) || speaker === model.speaksToAll,
    windowMs: 5000,
    clock: 'masks',
  },
]

/** A removed person passes this, because removal has a condition and a window of its own. */
const hasNotLeft = ({ presence, removed }: ModelPerson): boolean => presence === 'in' || removed

interface Pair {
  listener: ModelPerson
  speaker: ModelPerson
  /** When each condition last held, on that condition's clock. */
  lastHeld: number[]
  /** Set while no gap is allowed: the voice has been heard, by the same route, with no fault since. */
  gaplessVia: 'room' | 'all' | 'both' | undefined
}

/** Compares every decrypted frame with the model, and throws if a voice is wrongly present or missing. */
export class AudibilityChecker {
  readonly #model: ReferenceModel
  readonly #coverage: ModelCoverage
  readonly #pairs: Pair[]
  readonly #last = new Map<ModelPerson, Actor['heard'][number] & { epoch: number }>()

  constructor(model: ReferenceModel, coverage: ModelCoverage) {
    this.#model = model
    this.#coverage = coverage
    this.#pairs = model.people.flatMap((listener) =>
      model.people
        .filter((speaker) => speaker !== listener)
        .map((speaker) => ({ listener, speaker, lastHeld: [], gaplessVia: undefined })),
    )
  }

  /** Call after each change to the model, and as time passes. */
  update(clocks: Clocks): void {
    for (const pair of this.#pairs) {
      CONDITIONS.forEach((condition, i) => {
        if (condition.holds(this.#model, pair.listener, pair.speaker))
          pair.lastHeld[i] = clocks[condition.clock]
      })
      const route = this.#routeOf(pair)
      // Starting to speak to all makes no gap. Stopping does: the voice is held until its mask changes.
      if (pair.gaplessVia === 'room' && route === 'both') pair.gaplessVia = route
      if (pair.gaplessVia !== route) pair.gaplessVia = undefined
    }
  }

  /** Allows gaps in what this person says and hears, until the meeting next converges. */
  excuseGaps(person: ModelPerson): void {
    for (const pair of this.#pairs)
      if (pair.listener === person || pair.speaker === person) pair.gaplessVia = undefined
  }

  /** Call when everybody hears whom they should. From then on, no older state or gap is tolerated. */
  settle(clocks: Clocks): void {
    this.#coverage.settledChecks++
    for (const pair of this.#pairs) Object.assign(pair, { lastHeld: [], gaplessVia: this.#routeOf(pair) })
    this.update(clocks)
  }

  check(listener: ModelPerson, frames: Actor['heard'], epoch: number, clocks: Clocks): void {
    const pairs = this.#pairs.filter((pair) => pair.listener === listener)
    const gapless = pairs.filter(({ gaplessVia }) => gaplessVia).map(({ speaker }) => speaker.name)
    for (const frame of frames) {
      for (const voice of frame.voices) {
        const pair = pairs.find(({ speaker }) => speaker.name === voice)
        if (!pair) throw new ModelMismatch(`${listener.name} heard ${voice}, which is never right`)
        this.#checkAllowed(pair, clocks)
      }
      const last = this.#last.get(listener)
      const lost = gapless.find((name) => !frame.voices.includes(name) || frame.tick !== last!.tick + 1)
      if (lost) throw new ModelMismatch(`${listener.name} had a gap in ${lost}'s voice at tick ${frame.tick}`)
      if (gapless.length > 0 && epoch !== last!.epoch) this.#coverage.gaplessEpochChanges++
      this.#last.set(listener, { ...frame, epoch })
      this.#coverage.framesChecked++
    }
  }

  /** Describes how people's last frames since `since` differ from the model, if they do. */
  mismatch(since: number): string | undefined {
    const model = this.#model
    for (const listener of model.who('in')) {
      const last = this.#last.get(listener)
      if (!last || last.at < since) return `${listener.name} gets no sound`
      const due = model.people.filter((speaker) => model.hears(listener, speaker)).map(({ name }) => name)
      if (last.voices.toSorted().join() !== due.toSorted().join())
        return `${listener.name} hears [${last.voices.join()}], not [${due.join()}]`
    }
    return undefined
  }

  #checkAllowed({ listener, speaker, lastHeld }: Pair, clocks: Clocks): void {
    const { longestLagMs } = this.#coverage
    CONDITIONS.forEach(({ name, windowMs, clock }, i) => {
      const lagMs = clocks[clock] - (lastHeld[i] ?? -Infinity)
      if (lagMs > windowMs)
        throw new ModelMismatch(
          `${listener.name} heard ${speaker.name}, but "${name}" has not held for ${lagMs} ms`,
        )
      longestLagMs[name] = Math.max(longestLagMs[name] ?? 0, lagMs)
    })
  }

  #routeOf({ listener, speaker }: Pair): Pair['gaplessVia'] {
    if (!this.#model.hears(listener, speaker)) return undefined
    if (!this.#model.together(listener, speaker)) return 'all'
    return speaker === this.#model.speaksToAll ? 'both' : 'room'
  }
}
