import type { Chair, Host, Person, RoomPlan } from '@sotto/client'
import { LIMITS, MAIN_ROOM, t } from '@sotto/protocol'
import { Trash2 } from 'lucide-react'
import { type DragEvent, type ReactNode, useState } from 'react'
import { type Attempt, Name, roomName } from '../../common/index.ts'
import { DRAGGED_MEMBER, type Move, RoomMember } from './RoomMember.tsx'

interface Props {
  room: number
  rooms: RoomPlan
  everyone: Person[]
  /** Present in the leader's tab. */
  host: Host | undefined
  chair: Chair
  attempt: Attempt
  move: Move
}

export function RoomCard({ room, rooms, everyone, host, chair, attempt, move }: Props): ReactNode {
  const name = roomName(rooms.names, room)
  const people = everyone.filter(({ member }) => rooms.plan.get(member) === room)
  const [dragOver, setDragOver] = useState(false)

  function onDragOver(event: DragEvent): void {
    if (!event.dataTransfer.types.includes(DRAGGED_MEMBER)) return
    event.preventDefault()
    setDragOver(true)
  }

  function onDrop(event: DragEvent): void {
    event.preventDefault()
    setDragOver(false)
    const member = Number(event.dataTransfer.getData(DRAGGED_MEMBER))
    const dragged = everyone.find((person) => person.member === member)
    if (dragged) move(member, dragged.name, room)
  }

  return (
    // oxlint-disable-next-line jsx-a11y/no-noninteractive-element-interactions -- Each person's menu does the same by keyboard.
    <fieldset
      className={dragOver ? 'room over' : 'room'}
      aria-label={name}
      onDragOver={onDragOver}
      onDragLeave={() => setDragOver(false)}
      onDrop={onDrop}
    >
      <div className="row joined">
        {room === MAIN_ROOM || !host ? (
          <h2>
            <Name>{name}</Name>
          </h2>
        ) : (
          <NameField room={room} rooms={rooms} host={host} attempt={attempt} />
        )}
        <span className="count">{people.length}</span>
        {rooms.open && !people.some(({ me }) => me) && (
          <>
            <button
              aria-label={t('Knock at {name}', { name })}
              disabled={people.length === 0}
              onClick={() => attempt(() => chair.knock(room))}
            >
              {t('Knock')}
            </button>
            <button aria-label={t('Visit {name}', { name })} onClick={() => attempt(() => chair.visit(room))}>
              {t('Visit')}
            </button>
          </>
        )}
        {host && !rooms.open && room !== MAIN_ROOM && (
          <button
            className="icon"
            aria-label={t('Remove {name}', { name })}
            title={t('Remove')}
            onClick={() => attempt(() => host.removeRoom(room))}
          >
            <Trash2 />
          </button>
        )}
      </div>
      <ul>
        {people.map(({ member, name: person }) => (
          <RoomMember key={member} member={member} name={person} room={room} chair={chair} move={move} />
        ))}
      </ul>
    </fieldset>
  )
}

function NameField({
  room,
  rooms,
  host,
  attempt,
}: Pick<Props, 'room' | 'rooms' | 'attempt'> & { host: Host }): ReactNode {
  const [typed, setTyped] = useState<string>()
  function finish(): void {
    if (typed === undefined) return
    attempt(() => {
      host.renameRoom(room, typed)
      setTyped(undefined)
    })
  }
  return (
    <input
      aria-label={t('Name of room {room}', { room })}
      aria-invalid={typed !== undefined && typed.length > LIMITS.roomNameLength}
      value={typed ?? roomName(rooms.names, room)}
      dir="auto"
      onChange={(event) => setTyped(event.target.value)}
      onBlur={finish}
      onKeyDown={({ key }) => (key === 'Enter' ? finish() : key === 'Escape' && setTyped(undefined))}
    />
  )
}
