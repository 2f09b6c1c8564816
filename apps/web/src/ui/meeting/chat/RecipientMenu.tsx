import type { MeetingView, Person, Recipient } from '@sotto/client'
import { t } from '@sotto/protocol'
import type { ReactNode } from 'react'
import { roomName } from '../../common/index.ts'
import { MAX_SHOWN } from '../people/shortlist.ts'
import { readersOf } from './recipient.ts'

interface Props {
  view: MeetingView
  recipient: Recipient
  onChange: (recipient: Recipient) => void
}

function choicesIn(view: MeetingView, chosen: Recipient): [Recipient, string][] {
  const { rooms, me, people, chair, privateRooms } = view
  const toRoom = (room: number): string => t('To {name}', { name: roomName(rooms, room) })
  const toOne = ({ name, host }: Person): string =>
    host ? t('Only to the host, {name}', { name }) : t('Only to {name}', { name })
  const areOpen = rooms.length > 0 && me !== undefined
  const others = people.filter((person) => !person.me).sort((a, b) => Number(b.host) - Number(a.host))
  const otherRooms = areOpen && chair ? [...['', ...rooms].keys()].filter((room) => room !== me.room) : []
  const choices: [Recipient, string][] = [
    ['room', areOpen ? toRoom(me.room) : t('To everyone')],
    ...(areOpen && (chair ?? !privateRooms) ? [['all', t('To everyone')] as [Recipient, string]] : []),
    ...otherRooms.map((room): [Recipient, string] => [{ room }, toRoom(room)]),
    ...others
      .slice(0, MAX_SHOWN)
      .map((person): [Recipient, string] => [{ member: person.member }, toOne(person)]),
  ]
  // A choice stays when its person or room has gone, so that the menu never shows other readers than it has.
  if (choices.some(([one]) => JSON.stringify(one) === JSON.stringify(chosen))) return choices
  return [...choices, [chosen, t('To {name}', { name: readersOf(view, chosen).name })]]
}

export function RecipientMenu({ view, recipient, onChange }: Props): ReactNode {
  return (
    <select
      aria-label={t('Send to')}
      translate="no"
      value={JSON.stringify(recipient)}
      onChange={({ target }) => onChange(JSON.parse(target.value) as Recipient)}
    >
      {choicesIn(view, recipient).map(([one, label]) => (
        <option key={JSON.stringify(one)} value={JSON.stringify(one)}>
          {label}
        </option>
      ))}
    </select>
  )
}
