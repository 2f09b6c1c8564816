import { UserError } from '@sotto/protocol'
import type { Outcome } from '../../simulation/random-meeting.ts'
import type { SimulatedTab } from '../../simulation/simulated-tab.ts'
import type { CheatedMeeting } from '../cheated-meeting.ts'

/** Something that can happen in a meeting on a cheating server. */
export interface CheatingEvent {
  name: string
  weight: number
  /** Picks whom it happens to. Returns `undefined` if it cannot happen now. */
  plan(meeting: CheatedMeeting): Plan | undefined
}

/** Lists those to whom an event can happen now. */
export type Candidates<Subject = SimulatedTab> = (meeting: CheatedMeeting) => Subject[]

export interface Plan {
  subject: string
  happen: () => Outcome
}

/** An event that happens to one of `subjects`, which are tabs or people. */
export function event<Subject extends { label: string } | { name: string }>(
  name: string,
  weight: number,
  subjects: Candidates<Subject>,
  happen: (meeting: CheatedMeeting, subject: Subject) => Outcome,
): CheatingEvent {
  return {
    name,
    weight,
    plan(meeting) {
      const subject: Subject | undefined = meeting.random.pick(subjects(meeting))
      return (
        subject && {
          subject: 'label' in subject ? subject.label : subject.name,
          happen: () => happen(meeting, subject),
        }
      )
    },
  }
}

/** Logs and runs an event. Returns false if it cannot happen now. */
export async function play(
  meeting: CheatedMeeting,
  { name }: CheatingEvent,
  plan: Plan | undefined,
): Promise<boolean> {
  if (!plan) return false
  meeting.coverage.count('events', name)
  await meeting.logged(`${name}: ${plan.subject}`, plan.happen)
  return true
}

/** A `UserError` is the client's normal answer to an impossible request, so it is no failure. */
export function unlessRefused(call: () => string): string {
  try {
    return call()
  } catch (error) {
    if (error instanceof UserError) return `refused: ${error.message}`
    throw error
  }
}
