import type { Random } from '../random.ts'
import { type Cryptography, Simulation } from './simulation.ts'

/** The pauses between random events. Many are short, so that events overlap. */
export const PAUSES_MS = [0, 0, 20, 40, 100, 240, 500, 700, 1200]

/** What an event returns: optional details for the log. */
type Outcome = string | void | Promise<string | void>

export type Counts = Record<string, number>

export const sorted = (counts: Counts): Counts =>
  Object.fromEntries(Object.entries(counts).sort(([a], [b]) => a.localeCompare(b)))

/** A simulated meeting that is driven by a seed, and keeps a log to explain a failure. */
export abstract class RandomMeeting<Coverage extends { events: Counts } = { events: Counts }> {
  readonly log: string[] = []
  readonly random: Random
  readonly coverage: Coverage
  readonly sim: Simulation

  constructor(random: Random, coverage: Coverage, cryptography: Cryptography | undefined) {
    this.random = random
    this.coverage = coverage
    this.sim = new Simulation({ cryptography, recordTraffic: false })
  }

  get now(): number {
    return this.sim.scheduler.now
  }

  note(text: string): void {
    this.log.push(`${String(this.now).padStart(7)} ms  ${text}`)
  }

  /** Counts and logs an event before it runs, so that it precedes its effects in the log. */
  async logged(name: string, subject: string, happen: () => Outcome): Promise<void> {
    const index = this.log.length
    this.coverage.events[name] = (this.coverage.events[name] ?? 0) + 1
    this.note(`${name}: ${subject}`)
    const details = await happen()
    if (details) this.log[index] += ` (${details})`
  }
}

export interface RandomEvent<Meeting> {
  weight: number
  /** Returns false if it cannot happen now. */
  play(meeting: Meeting): Promise<boolean>
}

/** An event that happens to one tab or person. `subjects` lists those to whom it can happen now. */
export function randomEvent<Meeting extends RandomMeeting, Subject extends { name: string }>(
  name: string,
  weight: number,
  subjects: (meeting: Meeting) => Subject[],
  happen: (meeting: Meeting, subject: Subject) => Outcome,
): RandomEvent<Meeting> {
  return {
    weight,
    async play(meeting) {
      const subject = meeting.random.pick(subjects(meeting))
      if (subject) await meeting.logged(name, subject.name, () => happen(meeting, subject))
      return subject !== undefined
    },
  }
}
