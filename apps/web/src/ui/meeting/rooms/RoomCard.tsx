import type { Host, Person, RoomsView } from '@sotto/client'
import { LIMITS, MAIN_ROOM } from '@sotto/protocol'
import { Trash2 } from 'lucide-react'
import { type DragEvent, type ReactNode, useState } from 'react'
import { type Attempt, roomName } from '../../common/index.ts'
import { DRAGGED_MEMBER, type Move, RoomMember } from './RoomMember.tsx'

interface Props {
  room: number
  rooms: RoomsView
  everyone: Person[]
  host: Host
  attempt: Attempt
  move: Move
}

export function RoomCard({ room, rooms, everyone, host, attempt, move }: Props): ReactNode {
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
        {room === MAIN_ROOM ? (
          <h2>{name}</h2>
        ) : (
          <NameField room={room} rooms={rooms} host={host} attempt={attempt} />
        )}
        <span className="count">{people.length}</span>
        {rooms.open && !people.some(({ me }) => me) && (
          <button aria-label={`Visit ${name}`} onClick={() => host.visit(room)}>
            Visit
          </button>
        )}
        {!rooms.open && room !== MAIN_ROOM && (
          <button
            className="icon"
            aria-label={`Remove ${name}`}
            title="Remove"
            onClick={() => attempt(() => host.removeRoom(room))}
          >
            <Trash2 />
          </button>
        )}
      </div>
      <ul>
        {people.map(({ member, name: person }) => (
          <RoomMember key={member} member={member} name={person} room={room} host={host} move={move} />
        ))}
      </ul>
    </fieldset>
  )
}

function NameField({ room, rooms, host, attempt }: Omit<Props, 'everyone' | 'move'>): ReactNode {
  const [typed, setTyped] = useState<string>()
  function finish(): void {
    if (typed !== undefined) attempt(() => host.renameRoom(room, typed))
    setTyped(undefined)
  }
  return (
    <input
      aria-label={`Name of room ${room}`}
      value={typed ?? roomName(rooms.names, room)}
      maxLength={LIMITS.roomNameLength}
      onChange={(event) => setTyped(event.target.value)}
      onBlur={finish}
      onKeyDown={({ key }) => key === 'Enter' && finish()}
    />
  )
}
