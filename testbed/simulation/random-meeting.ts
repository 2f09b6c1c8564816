import type { Random } from '../random.ts'
import { type Cryptography, Simulation } from './simulation.ts'

/** The pauses between random events. Many are short, so that events overlap. */
export const PAUSES_MS = [0, 0, 20, 40, 100, 240, 500, 700, 1200]

/** What an event returns: optional details for the log. */
export type Outcome = string | void | Promise<string | void>

/** A simulated meeting that is driven by a seed, and keeps a log to explain a failure. */
export abstract class RandomMeeting {
  readonly log: string[] = []
  readonly random: Random
  readonly sim: Simulation

  constructor(random: Random, cryptography: Cryptography | undefined) {
    this.random = random
    this.sim = new Simulation({ cryptography, recordTraffic: false })
  }

  get now(): number {
    return this.sim.scheduler.now
  }

  note(text: string): void {
    this.log.push(`${String(this.now).padStart(7)} ms  ${text}`)
  }

  /** Logs an event before it runs, so that it precedes its effects in the log. */
  async logged(text: string, happen: () => Outcome): Promise<void> {
    const index = this.log.length
    this.note(text)
    const details = await happen()
    if (details) this.log[index] += ` (${details})`
  }
}
