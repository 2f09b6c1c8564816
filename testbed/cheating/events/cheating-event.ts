import { UserError } from '@sotto/protocol'
import type { CheatedMeeting } from '../cheated-meeting.ts'

/** Something that can happen in a meeting on a cheating server. */
export interface CheatingEvent {
  name: string
  weight: number
  /** Picks whom it happens to. Returns `undefined` if it cannot happen now. */
  plan(meeting: CheatedMeeting): Plan | undefined
}

export interface Plan {
  subject: string
  /** May return details for the log. */
  happen(): string | void | Promise<string | void>
}

/** An event that happens to one of `subjects`, which are tabs or people. */
export function event<Subject extends { label: string } | { name: string }>(
  name: string,
  weight: number,
  subjects: (meeting: CheatedMeeting) => readonly Subject[],
  happen: (meeting: CheatedMeeting, subject: Subject) => ReturnType<Plan['happen']>,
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
  { name }: Pick<CheatingEvent, 'name'>,
  plan: Plan | undefined,
): Promise<boolean> {
  if (!plan) return false
  const index = meeting.log.length
  meeting.note(`${name}: ${plan.subject}`)
  meeting.coverage.count('events', name)
  const details = await plan.happen()
  if (details) meeting.log[index] += ` (${details})`
  return true
}

/**
 * The client refuses an impossible request with a `UserError`, which a screen would show. That is no failure.
 */
export function unlessRefused(call: () => string): string {
  try {
    return call()
  } catch (error) {
    if (error instanceof UserError) return `refused: ${error.message}`
    throw error
  }
}
