import { UserError } from '@sotto/protocol'
import type { CheatedMeeting } from '../cheated-meeting.ts'

/** Something that can happen in a meeting. */
export interface CheatingEvent {
  name: string
  weight: number
  /** Draws whom it happens to. Nothing, if it cannot happen now. */
  plan(meeting: CheatedMeeting): Plan | undefined
}

export interface Plan {
  subject: string
  /** May give details for the log. */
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

/** False if the event cannot happen now. */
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

/** A call that cannot be met throws a UserError, which the screen shows. */
export function unlessRefused(call: () => string): string {
  try {
    return call()
  } catch (error) {
    if (error instanceof UserError) return `refused: ${error.message}`
    throw error
  }
}
