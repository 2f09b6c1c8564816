import type { Host, MeetingView, RoomsView } from '@sotto/client'
import { LIMITS, MAIN_ROOM } from '@sotto/protocol'
import { Plus, Shuffle } from 'lucide-react'
import { type ReactNode, useCallback, useRef, useState } from 'react'
import { roomName, useAttempt } from '../../common/index.ts'
import { CloseRoomsButton, TimerForm } from './ClosingControls.tsx'
import { RoomCard } from './RoomCard.tsx'

const STATES: Record<RoomsView['state'], string> = {
  closed: 'Everyone is together. Nobody sees this plan until you open it.',
  preparing: 'Preparing the plan, so that it opens quickly…',
  ready: 'The plan is ready to open.',
  opening: 'Opening the rooms…',
  open: 'The rooms are open.',
  moving: 'Moving people…',
  closing: 'Closing the rooms…',
}

interface Props {
  host: Host
  view: MeetingView
  rooms: RoomsView
}

export function RoomsPanel({ host, view, rooms }: Props): ReactNode {
  const { names, state, open, progress, uploadSeconds = 0 } = rooms
  const [problem, attempt] = useAttempt()
  const board = useRef<HTMLDivElement>(null)
  const [announcement, setAnnouncement] = useState('')

  const move = useCallback(
    (member: number, name: string, room: number) => {
      attempt(() => host.move(member, room))
      setAnnouncement(`${name} is placed in ${roomName(host.view.rooms.names, room)}.`)
      // The person's button is now in another card, so the focus follows it.
      requestAnimationFrame(() =>
        board.current
          ?.querySelector<HTMLElement>(`[data-member="${member}"] button`)
          ?.focus({ preventScroll: true }),
      )
    },
    [attempt, host],
  )

  return (
    <div className="stack">
      <div className="row">
        <button disabled={names.length >= LIMITS.rooms} onClick={() => attempt(() => host.addRoom())}>
          <Plus /> Add a room
        </button>
        <button disabled={names.length === 0} onClick={() => attempt(() => host.shuffle({ bots: false }))}>
          <Shuffle /> Fill at random
        </button>
        <span className="spacer" />
        {open ? (
          <CloseRoomsButton host={host} secondsLeft={view.secondsLeft} attempt={attempt} />
        ) : (
          <button
            className="primary"
            disabled={names.length === 0}
            onClick={() => attempt(() => host.openRooms())}
          >
            Open the rooms
          </button>
        )}
      </div>
      <div className="field">
        <output className={problem ? 'problem' : 'quiet'}>
          {problem ??
            (names.length > 0
              ? STATES[state]
              : 'Add rooms, then drag people into them. The server never learns who is where.')}
        </output>
        {uploadSeconds > 2 && <span className="quiet">About {uploadSeconds} s to go.</span>}
        <progress
          aria-label="Upload of the encrypted plan"
          value={progress ?? 0}
          className={progress === undefined ? 'idle' : ''}
        />
      </div>
      {open && <TimerForm host={host} secondsLeft={view.secondsLeft} attempt={attempt} />}
      <div ref={board} className="board">
        {[MAIN_ROOM, ...names.map((_, i) => i + 1)].map((room) => (
          <RoomCard
            key={room}
            room={room}
            rooms={rooms}
            everyone={view.people}
            host={host}
            attempt={attempt}
            move={move}
          />
        ))}
      </div>
      <output className="unseen">{announcement}</output>
    </div>
  )
}
