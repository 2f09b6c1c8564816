// The orders that a leader can give. Each picks its target only from what the leader's screen shows.
import type { Host } from '@sotto/client'
import type { ModelCheckedMeeting } from '../model-checked-meeting.ts'
import type { ModelPerson, ReferenceModel } from '../reference-model.ts'
import { type Candidates, event, hasLastingLeader, type ModelEvent } from './model-event.ts'

const MOST_ROOMS = 5

interface OrderContext {
  meeting: ModelCheckedMeeting
  model: ReferenceModel
  host: Host
  leader: ModelPerson
  /** Someone's member number, if they are on the roster. */
  member: (person: ModelPerson) => number | undefined
}

/** Lists those whom an order can be about now. */
type Subjects = (context: OrderContext) => ModelPerson[]

function contextOf(meeting: ModelCheckedMeeting): OrderContext {
  const leader = meeting.model.leader!
  const { host, view } = meeting.deviceOf(leader).actor.participant
  const member = (person: ModelPerson): number | undefined =>
    view.people.find(({ name }) => name === person.name)?.member
  return { meeting, model: meeting.model, host: host!, leader, member }
}

function order(
  name: string,
  weight: number,
  subjects: Subjects,
  give: (context: OrderContext, subject: ModelPerson) => string | void,
): ModelEvent {
  const candidates: Candidates = (meeting) => (hasLastingLeader(meeting) ? subjects(contextOf(meeting)) : [])
  return event(name, weight, candidates, (meeting, subject) => {
    meeting.noteOrder()
    return give(contextOf(meeting), subject)
  })
}

const listed: Subjects = ({ model, member }) => model.who('in').filter((person) => member(person))
const leaderIf =
  (condition: (context: OrderContext) => boolean) =>
  (context: OrderContext): ModelPerson[] =>
    condition(context) ? [context.leader] : []
const always = leaderIf(() => true)
const whileRoomsOpen = leaderIf(({ model }) => model.roomsOpen)
/** An altered client would keep its room's pad while its mask carries it to all rooms, and so jam them. */
const mayAddressAll = leaderIf(
  ({ meeting, model, leader }) => model.roomsOpen && !meeting.deviceOf(leader).actor.ignoresMutes,
)
const whileRoomsLeft = leaderIf(({ model }) => model.rooms < MOST_ROOMS)
const muted: Subjects = (context) => listed(context).filter(({ hostMuted }) => hostMuted)
const appointable: Subjects = (context) =>
  listed(context).filter(({ role }) => role === 'guest' && context.leader.role === 'host')
const movable: Subjects = (context) =>
  listed(context).filter((person) => context.model.rooms > 0 && person !== context.leader)

/** If an order races with a stranger's knock, either outcome is right, so the model could not predict it. */
const noKnockInFlight = (context: OrderContext): boolean =>
  context.model
    .who('waiting')
    .every((person) => context.meeting.replication.hasArrived(person, context.meeting.now)) &&
  !context.model.who('in').some((person) => ticketOf(context, person))

/** Opening the rooms sends the absent to the main room, which may or may not catch someone reconnecting. */
const mayOpenRooms = ({ model, member }: OrderContext): boolean =>
  !model.roomsOpen &&
  model.people.every(
    (person) => person.room === 0 || (person.presence === 'in') === (member(person) !== undefined),
  )

const ticketOf = ({ host }: OrderContext, person: ModelPerson): number | undefined =>
  host.view.waiting.find(({ name }) => name === person.name)?.ticket
const waiting: Subjects = (context) =>
  context.model.who('waiting').filter((person) => ticketOf(context, person))

/** The leader remembers those who have left, so they can be removed or revoked too. */
const lastNumberOf = ({ meeting, member }: OrderContext, person: ModelPerson): number | undefined =>
  member(person) ?? meeting.viewOf(person).me?.member

function removable(context: OrderContext): ModelPerson[] {
  const { model, leader } = context
  const roles = leader.role === 'host' ? ['guest', 'co-host'] : ['guest']
  const known = model.people.filter(({ known, removed, role }) => known && !removed && roles.includes(role))
  return noKnockInFlight(context) ? known.filter((person) => lastNumberOf(context, person)) : []
}

const revocable: Subjects = (context) => removable(context).filter(({ role }) => role === 'co-host')

function toggle(
  name: string,
  key: 'locked' | 'muteOnEntry',
  set: (host: Host, on: boolean) => void,
): ModelEvent {
  return order(name, 1, leaderIf(noKnockInFlight), ({ model, host }) => {
    set(host, (model[key] = !model[key]))
    model.lockIsOld &&= model.locked
    return model[key] ? 'on' : 'off'
  })
}

function addRoom({ model, host }: OrderContext): void {
  host.addRoom()
  model.rooms++
}

function move(context: OrderContext, person: ModelPerson): string {
  const before = person.room
  person.room = context.meeting.random.between(0, context.model.rooms)
  if (person === context.model.speaksToAll && person.room !== before) context.model.speaksToAll = undefined
  if (person === context.leader) context.host.visit(person.room)
  else context.host.move(context.member(person)!, person.room)
  return `${person.name} to room ${person.room}`
}

/** While the rooms are opening an admission is put off, for a time that the model cannot predict. */
function admissible(context: OrderContext): ModelPerson[] {
  const { meeting, model, host } = context
  const isOpening = host.view.rooms.state === 'opening' || (model.roomsOpen && !meeting.leaderHasEpoch)
  return isOpening ? [] : waiting(context)
}

export const ADMIT = order('admit', 12, admissible, (context, person) => {
  context.host.admit(ticketOf(context, person)!)
  context.model.admit(person)
  context.meeting.replication.reconnects(person, context.meeting.now)
})

export const APPOINT = order('appoint', 3, appointable, ({ meeting, host, member }, person) => {
  host.appoint(member(person)!)
  person.role = 'co-host'
  meeting.deviceOf(person).holdsLeaderState = true
})

export const OPEN_ROOMS = order('open rooms', 5, leaderIf(mayOpenRooms), (context) => {
  while (context.model.rooms < 2) addRoom(context)
  const moves = listed(context).flatMap((person) =>
    context.meeting.random.chance(0.6) ? move(context, person) : [],
  )
  context.host.openRooms()
  context.model.openRooms()
  return moves.join(', ')
})

export const ORDERS: readonly ModelEvent[] = [
  ADMIT,
  order('deny', 2, waiting, (context, person) => {
    context.host.deny(ticketOf(context, person)!)
    context.model.leave(person)
  }),
  order('waiting room', 1, leaderIf(noKnockInFlight), ({ meeting, model, host }) => {
    const waited = model.who('waiting')
    model.setWaitingRoom(!model.waitingRoom)
    host.setWaitingRoom(model.waitingRoom)
    for (const person of waited)
      if (person.presence === 'in') meeting.replication.reconnects(person, meeting.now)
    return model.waitingRoom ? 'on' : 'off'
  }),
  toggle('lock', 'locked', (host, on) => host.setLocked(on)),
  toggle('mute on entry', 'muteOnEntry', (host, on) => host.setMuteOnEntry(on)),
  order('replace link', 1, leaderIf(noKnockInFlight), ({ meeting, model, host }) => {
    host.replaceLink()
    model.replaceLink()
    meeting.copyInvite()
  }),
  order('remove', 2, removable, (context, person) => {
    const { role } = person
    context.host.remove(lastNumberOf(context, person)!)
    context.model.remove(person)
    // Nobody speaks under keys that the removed person holds.
    for (const other of context.model.people) context.meeting.checker.excuseGaps(other)
    return role
  }),
  APPOINT,
  order('revoke', 1, revocable, (context, person) => {
    context.host.revoke(lastNumberOf(context, person)!)
    person.role = 'guest'
  }),
  order('host mute', 4, listed, ({ host, member }, person) => {
    host.mute(member(person)!)
    person.hostMuted = true
  }),
  order('host unmute', 5, muted, ({ host, member }, person) => {
    host.unmute(member(person)!)
    person.hostMuted = false
  }),
  order('mute all', 1, always, ({ model, host }) => {
    host.muteAll()
    model.muteAll(true)
  }),
  order('unmute all', 1, always, ({ model, host }) => {
    host.unmuteAll()
    model.muteAll(false)
  }),
  order('add room', 1, whileRoomsLeft, addRoom),
  OPEN_ROOMS,
  order('move', 6, movable, move),
  order('visit', 2, whileRoomsOpen, move),
  order('speak to all', 4, mayAddressAll, ({ model, host, leader }) => {
    model.speaksToAll = model.speaksToAll ? undefined : leader
    host.speakToAll(model.speaksToAll !== undefined)
    return model.speaksToAll ? 'on' : 'off'
  }),
  order('close rooms', 2, whileRoomsOpen, ({ model, host }) => {
    host.closeRooms()
    model.closeRooms()
  }),
]
