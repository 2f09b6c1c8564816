// What goes wrong with devices, networks and the server.
import { dispensableLeader, leave } from './people.ts'
import type { ModelEvent } from './model-event.ts'
import type { ModelPerson } from '../reference-model.ts'
import { RETRY_MS, type ModelCheckedMeeting } from '../model-checked-meeting.ts'

/** A tab whose first connection fails before its first beat reports that, and does not try again. */
const FIRST_BEAT_MS = 1100

const retries = (world: ModelCheckedMeeting, person: ModelPerson): boolean =>
  world.now > world.deviceOf(person).openedAt + FIRST_BEAT_MS
const connected = ({ model }: ModelCheckedMeeting): ModelPerson[] => model.who('in', 'waiting', 'knocking')

/** A server that has forgotten the meeting gives the lead to whoever claims it first, even with an old ledger. */
function mayRestart(world: ModelCheckedMeeting): boolean {
  const claims = (person: ModelPerson): boolean =>
    person.role === 'host' || world.deviceOf(person).actor.participant.host !== undefined
  return connected(world).every(
    (person) => retries(world, person) && !(claims(person) && world.replication.isBehind(person)),
  )
}

export const FAULTS: readonly ModelEvent[] = [
  {
    name: 'frame loss',
    weight: 2,
    subjects: ({ model }) => model.who('in'),
    happen(world, person) {
      world.deviceOf(person).lossyUntil = world.now + world.random.between(200, 2000)
      world.checker.excuseGaps(person)
    },
  },
  {
    name: 'cut',
    weight: 4,
    subjects: (world) => world.model.who('in').filter((person) => retries(world, person)),
    happen(world, person) {
      world.deviceOf(person).actor.network.cut()
      world.model.disconnect(person)
      world.replication.reconnects(person, world.now + RETRY_MS)
      world.checker.excuseGaps(person)
    },
  },
  {
    name: 'leader crashes',
    weight: 2,
    subjects: dispensableLeader,
    happen(world, leader) {
      world.deviceOf(leader).actor.network.cut()
      leave(world, leader)
    },
  },
  {
    name: 'leader freezes',
    weight: 1,
    subjects: (world) => dispensableLeader(world).filter((leader) => retries(world, leader)),
    happen(world, leader) {
      const device = world.deviceOf(leader)
      device.frozen = device.actor.network.offline = true
      world.model.dropOut(leader)
    },
  },
  {
    name: 'worker dies',
    weight: 1,
    subjects: ({ model }) => [model.host],
    happen(world) {
      world.sim.hub!.loseMedia()
      for (const person of connected(world)) world.checker.excuseGaps(person)
    },
  },
  {
    name: 'server restarts',
    weight: 2,
    subjects: (world) => (mayRestart(world) ? [world.model.host] : []),
    async happen(world) {
      const downMs = world.random.between(0, 1000)
      world.sim.killServer()
      for (const person of connected(world)) {
        world.model.disconnect(person)
        world.replication.reconnects(person, world.now + downMs + RETRY_MS)
        world.checker.excuseGaps(person)
      }
      await world.run(downMs)
      world.sim.startServer()
      return `after ${downMs} ms`
    },
  },
]
