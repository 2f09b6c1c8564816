// What goes wrong with devices, networks and the server.
import { type ModelCheckedMeeting, RETRY_MS } from '../model-checked-meeting.ts'
import type { ModelPerson } from '../reference-model.ts'
import { admitted, type Candidates, event, type ModelEvent } from './model-event.ts'
import { leave, replaceableLeader } from './people.ts'

/** A tab whose first connection fails before its first heartbeat reports that, and does not retry. */
const FIRST_HEARTBEAT_MS = 1100

const retries = (meeting: ModelCheckedMeeting, person: ModelPerson): boolean =>
  meeting.now > meeting.deviceOf(person).openedAt + FIRST_HEARTBEAT_MS
const retrying =
  (candidates: Candidates): Candidates =>
  (meeting) =>
    candidates(meeting).filter((person) => retries(meeting, person))
const connected: Candidates = ({ model }) => model.who('in', 'waiting', 'knocking')
/** For a fault of the server, the host stands in as the subject. */
const always: Candidates = ({ model }) => [model.host]
const ifMayRestart: Candidates = (meeting) => (mayRestart(meeting) ? always(meeting) : [])

/** A restarted server gives the lead to the first who claims it, so no claimant may have stale state. */
function mayRestart(meeting: ModelCheckedMeeting): boolean {
  const claims = (person: ModelPerson): boolean =>
    person.role === 'host' || meeting.deviceOf(person).actor.participant.host !== undefined
  return connected(meeting).every(
    (person) => retries(meeting, person) && !(claims(person) && meeting.replication.isBehind(person)),
  )
}

function noteLostConnection(meeting: ModelCheckedMeeting, person: ModelPerson, downMs: number): void {
  meeting.model.disconnect(person)
  meeting.replication.reconnects(person, meeting.now + downMs + RETRY_MS)
  meeting.checker.excuseGaps(person)
}

export const FAULTS: readonly ModelEvent[] = [
  event('frame loss', 2, admitted, (meeting, person) => {
    meeting.deviceOf(person).lossyUntil = meeting.now + meeting.random.between(200, 2000)
    meeting.checker.excuseGaps(person)
  }),
  event('cut', 4, retrying(admitted), (meeting, person) => {
    // A leader cannot know whether its last keys arrived, so it repeats their start. If they were lost, all wait for the next.
    if (person === meeting.model.leader && meeting.viewOf(person).changingKeys)
      for (const other of admitted(meeting)) meeting.checker.excuseGaps(other)
    meeting.deviceOf(person).actor.network.cut()
    noteLostConnection(meeting, person, 0)
  }),
  event('leader crashes', 2, replaceableLeader, (meeting, leader) => {
    meeting.deviceOf(leader).actor.network.cut()
    leave(meeting, leader)
  }),
  event('leader freezes', 1, retrying(replaceableLeader), (meeting, leader) => {
    const device = meeting.deviceOf(leader)
    device.frozen = device.actor.network.offline = true
    meeting.model.dropOut(leader)
  }),
  event('worker dies', 1, always, (meeting) => {
    meeting.sim.hub!.loseMedia()
    for (const person of connected(meeting)) meeting.checker.excuseGaps(person)
  }),
  event('server restarts', 2, ifMayRestart, async (meeting) => {
    const downMs = meeting.random.between(0, 1000)
    meeting.sim.killServer()
    for (const person of connected(meeting)) noteLostConnection(meeting, person, downMs)
    await meeting.run(downMs)
    meeting.sim.startServer()
    return `after ${downMs} ms`
  }),
]
