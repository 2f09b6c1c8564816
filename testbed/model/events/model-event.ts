import { type RandomEvent, randomEvent } from '../../simulation/random-meeting.ts'
import type { ModelCheckedMeeting } from '../model-checked-meeting.ts'
import type { ModelPerson } from '../reference-model.ts'

/** Something that can happen in a meeting. It is applied to both the simulation and the model. */
export type ModelEvent = RandomEvent<ModelCheckedMeeting>
export type Candidates = (meeting: ModelCheckedMeeting) => ModelPerson[]

export const event = randomEvent<ModelCheckedMeeting, ModelPerson>
export const admitted: Candidates = ({ model }) => model.who('in')

/** A returning host may take the lead from a co-host at any moment, which could lose the latest order. */
export function hasLastingLeader({ model }: ModelCheckedMeeting): boolean {
  return model.leader !== undefined && (model.leader === model.host || model.host.presence === 'out')
}
