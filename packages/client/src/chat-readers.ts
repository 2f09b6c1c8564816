import { bytesToHex } from '@noble/curves/utils.js'
import { t, UserError } from '@sotto/protocol'
import type { Readers } from './session/member/chat-outbox.ts'
import type { MemberDirectory } from './session/member/member-directory.ts'
import type { MeetingView, Person } from './view.ts'

/** With no rooms open, `room` is everyone. `host` is whoever leads, while the host is away. */
export type Recipient = 'room' | 'all' | 'host' | { member: number } | { room: number }

/** The readers of a chat message are taken from the view, so that they are those whom its author can see. */
export function readersIn(view: MeetingView, to: Recipient, directory: MemberDirectory): Readers {
  const { me, people, rooms, chair, privateRooms } = view
  if (!me) throw new UserError('state', t('You can write once you are in the meeting.'))
  const namesOf = (readers: Person[]): Readers['names'] =>
    new Map(readers.map(({ member, name }) => [member, name]))
  if (to === 'host' || (typeof to === 'object' && 'member' in to)) {
    const reader =
      to === 'host'
        ? (people.find(({ host }) => host) ?? people.find(({ leader }) => leader))
        : people.find(({ member }) => member === to.member)
    const key = reader && !reader.me && directory.messageKeyOf(reader.member)
    if (!key) throw new UserError('not-found', t('That person cannot be written to just now.'))
    return { to: { member: reader.member, key: bytesToHex(key) }, names: namesOf([reader]) }
  }

  const room = typeof to === 'object' ? to.room : to === 'room' && rooms.length > 0 ? me.room : undefined
  if (room !== undefined && rooms.length === 0) throw new UserError('state', t('Open the rooms first.'))
  if (!chair && room !== undefined && room !== me.room)
    throw new UserError('state', t('Only the host or a co-host can write to another room.'))
  if (!chair && room === undefined && privateRooms && rooms.length > 0)
    throw new UserError('state', t('While you see only your own room, you cannot write to everyone.'))
  const readers = people.filter((person) => room === undefined || person.room === room)
  if (readers.length === 0) throw new UserError('not-found', t('Nobody is in that room.'))
  return { room, names: namesOf(readers) }
}
