import type { Chair } from '@sotto/client'
import { MAIN_ROOM, t } from '@sotto/protocol'
import { ChevronDown, GripVertical } from 'lucide-react'
import type { ReactNode } from 'react'
import { Button, Menu, MenuItem, MenuTrigger, Popover } from 'react-aria-components'
import { memoPerLanguage, Name, roomName } from '../../common/index.ts'

export const DRAGGED_MEMBER = 'application/x-sotto-member'

export type Move = (member: number, name: string, room: number) => void

interface Props {
  member: number
  name: string
  room: number
  chair: Chair
  move: Move
}

/** One person in the plan of rooms. They can be dragged, or moved with the menu by keyboard or touch. */
export const RoomMember = memoPerLanguage(function RoomMember(props: Props): ReactNode {
  const { member, name } = props
  return (
    // oxlint-disable-next-line jsx-a11y/no-noninteractive-element-interactions -- Its menu does the same by keyboard.
    <li
      className="placement"
      data-member={member}
      draggable
      onDragStart={(event) => event.dataTransfer.setData(DRAGGED_MEMBER, String(member))}
    >
      <GripVertical />
      <Name className="name">{name}</Name>
      <MenuTrigger>
        <Button className="icon" aria-label={t('Move {name}', { name })}>
          <ChevronDown />
        </Button>
        <Popover className="popover" placement="bottom end">
          <Destinations {...props} />
        </Popover>
      </MenuTrigger>
    </li>
  )
})

function Destinations({ member, name, room, chair, move }: Props): ReactNode {
  const { names } = chair.view.rooms
  return (
    <Menu disabledKeys={[room]} onAction={(key) => move(member, name, Number(key))}>
      {[MAIN_ROOM, ...names.map((_, i) => i + 1)].map((other) => (
        <MenuItem key={other} id={other} textValue={roomName(names, other)}>
          <Name>{roomName(names, other)}</Name>
        </MenuItem>
      ))}
    </Menu>
  )
}
