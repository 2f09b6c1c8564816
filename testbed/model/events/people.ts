// What people do by themselves: they join, leave, and mute.
import { KNOCK_MS, type ModelCheckedMeeting, RETRY_MS } from '../model-checked-meeting.ts'
import type { ModelPerson } from '../reference-model.ts'
import { admitted, type Candidates, event, hasLastingLeader, type ModelEvent } from './model-event.ts'

/** Someone with stale leader state returns only while another leads, who will bring it up to date. */
function mayArrive(meeting: ModelCheckedMeeting, person: ModelPerson): boolean {
  const { model, replication, devices } = meeting
  if (!person.known) return !model.leader || hasLastingLeader(meeting)
  return !devices.get(person)?.holdsLeaderState || !replication.isBehind(person) || hasLastingLeader(meeting)
}

/** The leader, provided that everyone who could take over has received its last order. */
export function replaceableLeader(meeting: ModelCheckedMeeting): ModelPerson[] {
  const { model, replication } = meeting
  const unready = model
    .who('in')
    .some((person) => meeting.deviceOf(person).holdsLeaderState && replication.isBehind(person))
  return model.leader && !unready ? [model.leader] : []
}

/** This leaves out a leader who is reconnecting, since it may hold orders that nobody else has. */
const followers: Candidates = ({ model, lastLeader }) =>
  model.who('in', 'waiting', 'knocking').filter((person) => person !== lastLeader)

export function leave(meeting: ModelCheckedMeeting, person: ModelPerson): void {
  meeting.deviceOf(person).actor.participant.leave()
  meeting.model.leave(person)
}

export async function arrive(meeting: ModelCheckedMeeting, person: ModelPerson): Promise<string | void> {
  const device = meeting.devices.get(person)
  if (device?.frozen) {
    device.actor.network.cut()
    device.frozen = device.actor.network.offline = false
    device.mayAutoMute = true
    meeting.knock(person)
    meeting.replication.reconnects(person, meeting.now + RETRY_MS)
    await meeting.run(RETRY_MS + KNOCK_MS)
    return 'thaws'
  }
  if (!person.known) person.link = meeting.random.chance(0.8) ? meeting.model.link : 0
  meeting.openTab(person)
  await meeting.run(KNOCK_MS)
}

const arriving = (meeting: ModelCheckedMeeting, presence: 'in' | 'out'): ModelPerson[] =>
  meeting.model.who(presence).filter((person) => mayArrive(meeting, person))
const reloading: Candidates = (meeting) => arriving(meeting, 'in')

export const PERSONAL_EVENTS: readonly ModelEvent[] = [
  event('join', 4, (meeting) => arriving(meeting, 'out').filter(({ known }) => !known), arrive),
  event('return', 7, (meeting) => arriving(meeting, 'out').filter(({ known }) => known), arrive),
  event('leave', 2, followers, leave),
  event('leader leaves', 3, replaceableLeader, leave),
  event('reload', 3, reloading, async (meeting, person) => {
    leave(meeting, person)
    meeting.checker.excuseGaps(person)
    await arrive(meeting, person)
  }),
  event('own mute', 3, admitted, (meeting, person) => {
    meeting.setSelfMuted(person, !person.selfMuted)
    return person.selfMuted ? 'on' : 'off'
  }),
]
