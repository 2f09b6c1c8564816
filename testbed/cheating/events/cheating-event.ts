import { UserError } from '@sotto/protocol'
import { type RandomEvent, randomEvent } from '../../simulation/random-meeting.ts'
import type { SimulatedTab } from '../../simulation/simulated-tab.ts'
import type { CheatedMeeting } from '../cheated-meeting.ts'

export type CheatingEvent = RandomEvent<CheatedMeeting>
export type Candidates<Subject = SimulatedTab> = (meeting: CheatedMeeting) => Subject[]

export const event = randomEvent<CheatedMeeting, SimulatedTab>

/** A `UserError` is the client's normal answer to an impossible request, so it is no failure. */
export function unlessRefused(call: () => string): string {
  try {
    return call()
  } catch (error) {
    if (error instanceof UserError) return `refused: ${error.message}`
    throw error
  }
}
