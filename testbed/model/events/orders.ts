// What a leader does at the console. Like a person, the script picks only from what the console shows.
import type { Host } from '@sotto/client'
import { hasLastingLeader, type ModelEvent } from './model-event.ts'
import type { ReferenceModel, ModelPerson } from '../reference-model.ts'
import type { ModelCheckedMeeting } from '../model-checked-meeting.ts'

const MOST_ROOMS = 5

interface Desk {
  meeting: ModelCheckedMeeting
  model: ReferenceModel
  console: Host
  leader: ModelPerson
  /** Someone's number on the roster, if they are on it. */
  member: (person: ModelPerson) => number | undefined
}

function deskIn(meeting: ModelCheckedMeeting): Desk {
  const leader = meeting.model.leader!
  const { host, view } = meeting.deviceOf(leader).actor.participant
  const member = (person: ModelPerson): number | undefined =>
    view.people.find(({ name }) => name === person.name)?.member
  return { meeting, model: meeting.model, console: host!, leader, member }
}

function order(
  name: string,
  weight: number,
  subjects: (desk: Desk) => ModelPerson[],
  give: (desk: Desk, subject: ModelPerson) => string | void,
): ModelEvent {
  return {
    name,
    weight,
    subjects: (meeting) => (hasLastingLeader(meeting) ? subjects(deskIn(meeting)) : []),
    happen(meeting, subject) {
      meeting.noteOrder()
      return give(deskIn(meeting), subject)
    },
  }
}

const listed = ({ model, member }: Desk): ModelPerson[] => model.who('in').filter((person) => member(person))
const leaderIf =
  (condition: (desk: Desk) => boolean) =>
  (desk: Desk): ModelPerson[] =>
    condition(desk) ? [desk.leader] : []
const always = leaderIf(() => true)

/** If an order races with a stranger's knock, either outcome is right. */
const doorIsStill = ({ meeting, model }: Desk): boolean =>
  model.who('waiting').every((person) => meeting.replication.hasArrived(person, meeting.now))

/** Opening the rooms sends the absent to the main room. For someone who is reconnecting, either outcome is right. */
const planIsStill = ({ model, member }: Desk): boolean =>
  model.people.every(
    (person) => person.room === 0 || (person.standing === 'in') === (member(person) !== undefined),
  )

const ticketOf = ({ console }: Desk, person: ModelPerson): number | undefined =>
  console.view.waiting.find(({ name }) => name === person.name)?.ticket
const waiting = (desk: Desk): ModelPerson[] =>
  desk.model.who('waiting').filter((person) => ticketOf(desk, person))

/** The leader remembers those who have left, so they can be removed or revoked too. */
const lastNumberOf = ({ meeting, member }: Desk, person: ModelPerson): number | undefined =>
  member(person) ?? meeting.viewOf(person).me?.member

function removable(desk: Desk): ModelPerson[] {
  const { model, leader } = desk
  const roles = leader.role === 'host' ? ['guest', 'co-host'] : ['guest']
  const known = model.people.filter(({ known, removed, role }) => known && !removed && roles.includes(role))
  return doorIsStill(desk) ? known.filter((person) => lastNumberOf(desk, person)) : []
}

function toggle(
  name: string,
  key: 'waitingRoom' | 'locked' | 'muteOnEntry',
  set: (console: Host, on: boolean) => void,
): ModelEvent {
  return order(name, 1, leaderIf(doorIsStill), ({ model, console }) => {
    set(console, (model[key] = !model[key]))
    return model[key] ? 'on' : 'off'
  })
}

function addRoom({ model, console }: Desk): void {
  console.addRoom()
  model.rooms++
}

function move(desk: Desk, person: ModelPerson): string {
  const before = person.room
  person.room = desk.meeting.random.between(0, desk.model.rooms)
  if (person === desk.model.speaksToAll && person.room !== before) desk.model.speaksToAll = undefined
  if (person === desk.leader) desk.console.visit(person.room)
  else desk.console.move(desk.member(person)!, person.room)
  return `${person.name} to room ${person.room}`
}

export const ADMIT = order('admit', 12, waiting, (desk, person) => {
  desk.console.admit(ticketOf(desk, person)!)
  desk.model.admit(person)
  desk.meeting.replication.reconnects(person, desk.meeting.now)
})

export const APPOINT = order(
  'appoint',
  3,
  (desk) => listed(desk).filter(({ role }) => role === 'guest' && desk.leader.role === 'host'),
  ({ meeting, console, member }, person) => {
    console.appoint(member(person)!)
    person.role = 'co-host'
    meeting.deviceOf(person).keepsLedger = true
  },
)

export const OPEN_ROOMS = order(
  'open rooms',
  5,
  leaderIf((desk) => !desk.model.roomsOpen && planIsStill(desk)),
  (desk) => {
    while (desk.model.rooms < 2) addRoom(desk)
    const moves = listed(desk).flatMap((person) =>
      desk.meeting.random.chance(0.6) ? move(desk, person) : [],
    )
    desk.console.openRooms()
    desk.model.openRooms()
    return moves.join(', ')
  },
)

export const ORDERS: readonly ModelEvent[] = [
  ADMIT,
  order('deny', 2, waiting, (desk, person) => {
    desk.console.deny(ticketOf(desk, person)!)
    desk.model.leave(person)
  }),
  toggle('waiting room', 'waitingRoom', (console, on) => console.setWaitingRoom(on)),
  toggle('lock', 'locked', (console, on) => console.setLocked(on)),
  toggle('mute on entry', 'muteOnEntry', (console, on) => console.setMuteOnEntry(on)),
  order('replace link', 1, leaderIf(doorIsStill), ({ meeting, model, console }) => {
    console.replaceLink()
    model.replaceLink()
    meeting.copyInvite()
  }),
  order('remove', 2, removable, (desk, person) => {
    const { role } = person
    desk.console.remove(lastNumberOf(desk, person)!)
    desk.model.remove(person)
    return role
  }),
  APPOINT,
  order(
    'revoke',
    1,
    (desk) => removable(desk).filter(({ role }) => role === 'co-host'),
    (desk, person) => {
      desk.console.revoke(lastNumberOf(desk, person)!)
      person.role = 'guest'
    },
  ),
  order('host mute', 4, listed, ({ console, member }, person) => {
    console.mute(member(person)!)
    person.hostMute = true
  }),
  order(
    'host unmute',
    5,
    (desk) => listed(desk).filter(({ hostMute }) => hostMute),
    ({ console, member }, person) => {
      console.unmute(member(person)!)
      person.hostMute = false
    },
  ),
  order('mute all', 1, always, ({ model, console }) => {
    console.muteAll()
    model.muteAll(true)
  }),
  order('unmute all', 1, always, ({ model, console }) => {
    console.unmuteAll()
    model.muteAll(false)
  }),
  order(
    'add room',
    1,
    leaderIf(({ model }) => model.rooms < MOST_ROOMS),
    addRoom,
  ),
  OPEN_ROOMS,
  order(
    'move',
    6,
    (desk) => listed(desk).filter((person) => desk.model.rooms > 0 && person !== desk.leader),
    move,
  ),
  order(
    'visit',
    2,
    leaderIf(({ model }) => model.roomsOpen),
    move,
  ),
  order(
    'speak to all',
    4,
    leaderIf(({ model }) => model.roomsOpen),
    ({ model, console, leader }) => {
      model.speaksToAll = model.speaksToAll ? undefined : leader
      console.speakToAll(model.speaksToAll !== undefined)
      return model.speaksToAll ? 'on' : 'off'
    },
  ),
  order(
    'close rooms',
    2,
    leaderIf(({ model }) => model.roomsOpen),
    ({ model, console }) => {
      console.closeRooms()
      model.closeRooms()
    },
  ),
]
