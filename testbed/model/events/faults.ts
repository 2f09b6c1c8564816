// What goes wrong with devices, networks and the server.
import { type ModelCheckedMeeting, RETRY_MS } from '../model-checked-meeting.ts'
import type { ModelPerson } from '../reference-model.ts'
import type { ModelEvent } from './model-event.ts'
import { leave, replaceableLeader } from './people.ts'

/** A tab whose first connection fails before its first heartbeat reports that, and does not retry. */
const FIRST_HEARTBEAT_MS = 1100

const retries = (meeting: ModelCheckedMeeting, person: ModelPerson): boolean =>
  meeting.now > meeting.deviceOf(person).openedAt + FIRST_HEARTBEAT_MS
const connected = ({ model }: ModelCheckedMeeting): ModelPerson[] => model.who('in', 'waiting', 'knocking')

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
  {
    name: 'frame loss',
    weight: 2,
    subjects: ({ model }) => model.who('in'),
    happen(meeting, person) {
      meeting.deviceOf(person).lossyUntil = meeting.now + meeting.random.between(200, 2000)
      meeting.checker.excuseGaps(person)
    },
  },
  {
    name: 'cut',
    weight: 4,
    subjects: (meeting) => meeting.model.who('in').filter((person) => retries(meeting, person)),
    happen(meeting, person) {
      meeting.deviceOf(person).actor.network.cut()
      noteLostConnection(meeting, person, 0)
    },
  },
  {
    name: 'leader crashes',
    weight: 2,
    subjects: replaceableLeader,
    happen(meeting, leader) {
      meeting.deviceOf(leader).actor.network.cut()
      leave(meeting, leader)
    },
  },
  {
    name: 'leader freezes',
    weight: 1,
    subjects: (meeting) => replaceableLeader(meeting).filter((leader) => retries(meeting, leader)),
    happen(meeting, leader) {
      const device = meeting.deviceOf(leader)
      device.frozen = device.actor.network.offline = true
      meeting.model.dropOut(leader)
    },
  },
  {
    name: 'worker dies',
    weight: 1,
    subjects: ({ model }) => [model.host],
    happen(meeting) {
      meeting.sim.hub!.loseMedia()
      for (const person of connected(meeting)) meeting.checker.excuseGaps(person)
    },
  },
  {
    name: 'server restarts',
    weight: 2,
    subjects: (meeting) => (mayRestart(meeting) ? [meeting.model.host] : []),
    async happen(meeting) {
      const downMs = meeting.random.between(0, 1000)
      meeting.sim.killServer()
      for (const person of connected(meeting)) noteLostConnection(meeting, person, downMs)
      await meeting.run(downMs)
      meeting.sim.startServer()
      return `after ${downMs} ms`
    },
  },
]
