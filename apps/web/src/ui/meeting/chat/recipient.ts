import type { MeetingView, Person, Recipient } from '@sotto/client'
import { t } from '@sotto/protocol'
import { useState } from 'react'
import { roomName } from '../../common/index.ts'

export interface RecipientChoice {
  recipient: Recipient
  setRecipient: (recipient: Recipient) => void
}

/** A move resets the choice of `all`, as do rooms opening or closing. No choice ever widens by itself. */
export function useChatRecipient({ rooms, me }: MeetingView): [Recipient, (recipient: Recipient) => void] {
  const place = rooms.length > 0 && me ? `${me.room} ${me.nextRoom}` : undefined
  const [recipient, setRecipient] = useState<Recipient>('room')
  const [lastPlace, setLastPlace] = useState(place)
  if (place !== lastPlace) {
    setLastPlace(place)
    if (recipient === 'all') setRecipient('room')
  }
  return [recipient, setRecipient]
}

/** Who will read a message. Rooms are compared by number, since their names can change. */
export interface Readers {
  id: string
  name: string
  people: Person[]
}

export function readersOf({ rooms, me, people }: MeetingView, to: Recipient): Readers {
  if (typeof to === 'object' && 'member' in to) {
    const name = people.find(({ member }) => member === to.member)?.name ?? t('someone who is away')
    return { id: `member ${to.member}`, name, people: [] }
  }
  const room = typeof to === 'object' ? to.room : to === 'room' && rooms.length > 0 ? me?.room : undefined
  if (room === undefined) return { id: 'all', name: t('Everyone'), people: [] }
  return {
    id: `room ${room}`,
    name: roomName(rooms, room),
    people: people.filter((one) => one.room === room),
  }
}
