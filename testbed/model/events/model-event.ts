import type { ModelPerson } from '../reference-model.ts'
import type { ModelCheckedMeeting } from '../model-checked-meeting.ts'

/** Something that can happen in a meeting. It does the same to the simulation and to the model. */
export interface ModelEvent {
  name: string
  weight: number
  /** Those to whom it can happen now. */
  subjects(meeting: ModelCheckedMeeting): ModelPerson[]
  /** May give details for the log. */
  happen(meeting: ModelCheckedMeeting, subject: ModelPerson): string | void | Promise<string | void>
}

/** A host who is back takes the lead from a co-host at any moment, and what that one was just told would be lost. */
export function hasLastingLeader({ model }: ModelCheckedMeeting): boolean {
  return model.leader !== undefined && (model.leader === model.host || model.host.presence === 'out')
}
