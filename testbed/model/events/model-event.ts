import type { ModelPerson } from '../reference-model.ts'
import type { ModelCheckedMeeting } from '../model-checked-meeting.ts'

/** Something that can happen in a meeting. It is applied to both the simulation and the model. */
export interface ModelEvent {
  name: string
  weight: number
  /** Those to whom it can happen now. */
  subjects(meeting: ModelCheckedMeeting): ModelPerson[]
  /** May return details for the log. */
  happen(meeting: ModelCheckedMeeting, subject: ModelPerson): string | void | Promise<string | void>
}

/**
 * A host who has returned may take the lead from a co-host at any moment, and the co-host's latest order
 * would be lost.
 */
export function hasLastingLeader({ model }: ModelCheckedMeeting): boolean {
  return model.leader !== undefined && (model.leader === model.host || model.host.presence === 'out')
}
