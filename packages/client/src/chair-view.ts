import { type Order, phrase, type WaitingPerson } from '@sotto/protocol'
import type { Attendance } from './session/attendance.ts'
import type { ChairSource } from './session/chair-source.ts'
import { describeOrders, type OrderView, overdue, type PendingOrder } from './session/leader/order-log.ts'
import type { GivenOrder } from './session/member/order-outbox.ts'
import { attendanceIn } from './session/visit/observation.ts'
import type { VisitParts } from './session/visit/visit-parts.ts'

export interface RoomPlan {
  /** Room r is at index r − 1. Room 0 is the main room. */
  names: string[]
  /** Each member's room in the plan. */
  plan: ReadonlyMap<number, number>
  /** What the host last asked for. */
  open: boolean
}

/** What the host and the co-hosts see, and guests do not. */
export interface ChairView {
  /** In the order of knocking. One who does not lead has only the first hundred of `waitingCount`. */
  waiting: WaitingPerson[]
  waitingCount: number
  /** How many more people fit. It is given only when that is few, or too few for those who wait. */
  placesLeft: number | undefined
  doorMessage: string | undefined
  /** Present if the meeting has a roll. */
  attendance: Attendance | undefined
  rooms: RoomPlan
  /** The room at which this person is knocking. `refused` means that it has said "Not yet". */
  knock: { room: number; refused: boolean } | undefined
}

export function describeChair(
  source: ChairSource,
  people: readonly { member: number; name: string }[],
  me: number | undefined,
): ChairView {
  const { waiting, waitingCount, placesLeft, documents, breakouts, records, knocks } = source
  const present = new Set(people.map(({ member }) => member))
  const plan = new Map(records.flatMap(({ member, room }) => (present.has(member) ? [[member, room]] : [])))
  const knock = knocks.find(([member]) => member === me)
  return {
    waiting,
    waitingCount,
    placesLeft,
    doorMessage: documents.doorMessage || undefined,
    attendance: attendanceIn(source, people),
    rooms: { names: [...breakouts.names], open: breakouts.open, plan },
    knock: knock && { room: knock[1], refused: knock[2] },
  }
}

const VERBS: Record<Order['verb'], string> = {
  admit: phrase('Admit {names}'),
  'admit-all': phrase('Let everyone in'),
  deny: phrase('Deny {names}'),
  mute: phrase('Mute {names}'),
  unmute: phrase('Lift the mute of {names}'),
  'mute-all': phrase('Mute all'),
  'unmute-all': phrase('Lift all mutes'),
  move: phrase('Move {names}'),
  visit: phrase('Go to a room'),
  knock: phrase('Knock at a room'),
  'dismiss-help': phrase('Dismiss a call for help'),
  'lower-hand': phrase('Lower the hand of {names}'),
  'lower-all-hands': phrase('Lower all hands'),
  'call-speaker': phrase('Call {names} to speak'),
  'end-turn': phrase('End the turn'),
  'move-speaker': phrase('Change the speakers’ list'),
  'set-speaking-time': phrase('Set the speaking time'),
  rename: phrase('Rename {names}'),
  'answer-knock': phrase('Answer a knock'),
}

/** The orders that this person has sent to another leader, and that are overdue or were lost. */
export function describeSentOrders(
  { member, elapsed }: VisitParts,
  chair: ChairView | undefined,
): OrderView[] {
  const describe = ({ order, at }: GivenOrder): PendingOrder => {
    const waiting =
      'ticket' in order ? chair?.waiting.find(({ ticket }) => ticket === order.ticket) : undefined
    return {
      verb: VERBS[order.verb],
      name: 'member' in order ? member.directory.nameOf(order.member) : waiting?.name,
      at,
    }
  }
  const { lost, pending } = member.orders
  return [
    ...describeOrders(lost.map(describe), 'failed'),
    ...describeOrders(overdue(pending.map(describe), elapsed()), 'pending'),
  ]
}
