import type { MeetingView } from '@sotto/client'
import { hasLastingLeader } from './events/model-event.ts'
import { arrive } from './events/people.ts'
import type { ModelCheckedMeeting } from './model-checked-meeting.ts'
import type { ModelPerson } from './reference-model.ts'

/** Enough to notice a frozen leader, to reach the last co-host's turn, and to start a new epoch. */
const LEADER_MS = 16_000
const SETTLE_MS = 8000
/** Longer than a heartbeat, so that every screen has caught up. */
const HOLD_MS = 600
const FRESH_FRAME_MS = 60

const PHASES: Record<ModelPerson['presence'], MeetingView['phase'][]> = {
  in: ['joined'],
  waiting: ['waiting'],
  knocking: [],
  out: ['over'],
}

/** Waits for a leader. Then everybody must soon hear exactly whom the model says, and keep hearing them. */
export async function awaitConvergence(meeting: ModelCheckedMeeting): Promise<void> {
  const { model, checker } = meeting
  if (model.who('in', 'knocking').every(({ role }) => role === 'guest')) {
    meeting.note(`return: ${meeting.lastLeader.name}, since nobody else can lead`)
    await arrive(meeting, meeting.lastLeader)
  }
  await meeting.runUntilResolved(
    () => (hasLastingLeader(meeting) ? undefined : 'the right person does not lead'),
    LEADER_MS,
  )
  await meeting.runUntilResolved(
    () => checker.mismatch(meeting.now - FRESH_FRAME_MS) ?? wrongScreen(meeting) ?? changeInProgress(meeting),
    SETTLE_MS,
    HOLD_MS,
  )
  checker.settle(meeting.clocks)
  for (const device of meeting.devices.values()) device.mayAutoMute = device.leaderIsNew = false
  meeting.note('(settled)')
}

function wrongScreen(meeting: ModelCheckedMeeting): string | undefined {
  for (const [person, { frozen }] of meeting.devices) {
    if (frozen) continue
    const { phase, ending, mutedBy } = meeting.viewOf(person)
    if (ending?.reason === 'failed') return `${person.name} failed: ${ending.message}`
    if (!PHASES[person.presence].includes(phase)) return `${person.name} is ${phase}, not ${person.presence}`
    if (mutedBy) return `${person.name} was muted automatically, though nothing was forgotten`
  }
  return undefined
}

/** The audio can match the model by chance while a change is still in progress. */
function changeInProgress(meeting: ModelCheckedMeeting): string | undefined {
  if (!meeting.model.leader) return 'nobody leads'
  const { host, people, changingKeys } = meeting.viewOf(meeting.model.leader)
  if (!host) return 'the leader has no console'
  const { state, speakingToAll } = host.rooms
  if (['opening', 'moving', 'closing'].includes(state)) return `the rooms are ${state}`
  if (speakingToAll.endsWith('ing')) return `speaking to all is ${speakingToAll}`
  if (changingKeys) return 'the keys are changing'
  const enforced = people.every(({ silenced, hostMuted }) => silenced === hostMuted)
  if (meeting.settings.muteMasks && !enforced) return 'a mute is not enforced'
  const lossy = [...meeting.devices.values()].some(({ lossyUntil }) => lossyUntil > meeting.now)
  return lossy ? 'frames are being lost' : undefined
}
