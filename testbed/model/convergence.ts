import type { MeetingView } from '@sotto/client'
import { arrive } from './events/people.ts'
import { hasLastingLeader } from './events/model-event.ts'
import type { ModelPerson } from './reference-model.ts'
import type { ModelCheckedMeeting } from './model-checked-meeting.ts'

/** Enough for a frozen leader to be noticed, for the last co-host's turn, and for that one's first epoch. */
const LEADER_MS = 16_000
const SETTLE_MS = 8000
/** More than a beat, so that no screen is behind. */
const HOLD_MS = 600
const FRESH_FRAME_MS = 60

const PHASES: Record<ModelPerson['standing'], MeetingView['phase'][]> = {
  in: ['joined'],
  waiting: ['waiting'],
  knocking: [],
  out: ['over'],
}

/** Waits for a leader. Then everybody must soon hear exactly whom the model says, and go on doing so. */
export async function awaitConvergence(world: ModelCheckedMeeting): Promise<void> {
  const { model, checker } = world
  if (model.who('in', 'knocking').every(({ role }) => role === 'guest')) {
    world.note(`return: ${world.lastLeader.name}, since nobody else can lead`)
    await arrive(world, world.lastLeader)
  }
  await world.runUntilWell(
    () => (hasLastingLeader(world) ? undefined : 'the right person does not lead'),
    LEADER_MS,
  )
  await world.runUntilWell(
    () => checker.mismatch(world.now - FRESH_FRAME_MS) ?? wrongScreen(world) ?? underWay(world),
    SETTLE_MS,
    HOLD_MS,
  )
  checker.settle(world.clocks)
  for (const device of world.devices.values()) device.mayHush = device.leaderIsNew = false
  world.note('(settled)')
}

function wrongScreen(world: ModelCheckedMeeting): string | undefined {
  for (const [person, { frozen }] of world.devices) {
    if (frozen) continue
    const { phase, ending, mutedBy } = world.viewOf(person)
    if (ending?.reason === 'failed') return `${person.name} failed: ${ending.message}`
    if (!PHASES[person.standing].includes(phase)) return `${person.name} is ${phase}, not ${person.standing}`
    if (mutedBy) return `${person.name} is hushed, though nothing was forgotten`
  }
  return undefined
}

/** The sound can match by chance while something is still on its way. */
function underWay(world: ModelCheckedMeeting): string | undefined {
  if (!world.model.leader) return 'nobody leads'
  const { host, people, changingKeys } = world.viewOf(world.model.leader)
  if (!host) return 'the leader has no console'
  const { state, speakingToAll } = host.rooms
  if (['opening', 'moving', 'closing'].includes(state)) return `the rooms are ${state}`
  if (speakingToAll.endsWith('ing')) return `speaking to all is ${speakingToAll}`
  if (changingKeys) return 'the keys are changing'
  const enforced = people.every(({ silenced, hostMuted }) => silenced === hostMuted)
  if (world.settings.muteMasks && !enforced) return 'a mute is not enforced'
  const lossy = [...world.devices.values()].some(({ lossyUntil }) => lossyUntil > world.now)
  return lossy ? 'frames are being lost' : undefined
}
