// What people do for themselves: they come, go, and mute.
import { hasLastingLeader, type ModelEvent } from './model-event.ts'
import type { ModelPerson } from '../reference-model.ts'
import { KNOCK_MS, RETRY_MS, type ModelCheckedMeeting } from '../model-checked-meeting.ts'

/** Someone with an old ledger comes back only while another leads, who will bring them up to date. */
function mayArrive(world: ModelCheckedMeeting, person: ModelPerson): boolean {
  const { model, replication: news, devices } = world
  if (!person.known) return !model.leader || hasLastingLeader(world)
  return !devices.get(person)?.keepsLedger || !news.isBehind(person) || hasLastingLeader(world)
}

/** The leader, if all who could follow it have had its last order. */
export function dispensableLeader(world: ModelCheckedMeeting): ModelPerson[] {
  const { model, replication: news } = world
  const unready = model
    .who('in')
    .some((person) => world.deviceOf(person).keepsLedger && news.isBehind(person))
  return model.leader && !unready ? [model.leader] : []
}

/** A leader who is reconnecting is none of them: it may hold orders that nobody else has. */
const followers = ({ model, lastLeader }: ModelCheckedMeeting): ModelPerson[] =>
  model.who('in', 'waiting', 'knocking').filter((person) => person !== lastLeader)

export function leave(world: ModelCheckedMeeting, person: ModelPerson): void {
  world.deviceOf(person).actor.participant.leave()
  world.model.leave(person)
}

export async function arrive(world: ModelCheckedMeeting, person: ModelPerson): Promise<string | void> {
  const device = world.devices.get(person)
  if (device?.frozen) {
    device.actor.network.cut()
    device.frozen = device.actor.network.offline = false
    device.mayHush = true
    world.knock(person)
    world.replication.reconnects(person, world.now + RETRY_MS)
    await world.run(RETRY_MS + KNOCK_MS)
    return 'thaws'
  }
  if (!person.known) person.link = world.random.chance(0.8) ? world.model.link : 0
  world.openTab(person)
  await world.run(KNOCK_MS)
}

export const PERSONAL_EVENTS: readonly ModelEvent[] = [
  {
    name: 'join',
    weight: 4,
    subjects: (world) => world.model.who('out').filter((person) => !person.known && mayArrive(world, person)),
    happen: arrive,
  },
  {
    name: 'return',
    weight: 7,
    subjects: (world) => world.model.who('out').filter((person) => person.known && mayArrive(world, person)),
    happen: arrive,
  },
  { name: 'leave', weight: 2, subjects: followers, happen: leave },
  { name: 'leader leaves', weight: 3, subjects: dispensableLeader, happen: leave },
  {
    name: 'reload',
    weight: 3,
    subjects: (world) => world.model.who('in').filter((person) => mayArrive(world, person)),
    async happen(world, person) {
      leave(world, person)
      world.checker.excuseGaps(person)
      await arrive(world, person)
    },
  },
  {
    name: 'own mute',
    weight: 3,
    subjects: ({ model }) => model.who('in'),
    happen(world, person) {
      world.setOwnMute(person, !person.ownMute)
      return person.ownMute ? 'on' : 'off'
    },
  },
]
