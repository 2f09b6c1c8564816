import type { Host, MeetingView, RoomsView } from '@sotto/client'
import { LIMITS, MAIN_ROOM, phrase, t } from '@sotto/protocol'
import { Plus, Shuffle } from 'lucide-react'
import { type ReactNode, useCallback, useRef, useState } from 'react'
import {
  type Attempt,
  DialogActions,
  DialogButton,
  ErrorMessage,
  type MeetingProps,
  roomName,
  Switch,
  useAttempt,
} from '../../common/index.ts'
import { CloseRoomsButton, TimerForm } from './ClosingControls.tsx'
import { RoomCard } from './RoomCard.tsx'

const STATES: Record<RoomsView['state'], string> = {
  closed: phrase('Everyone is together. Nobody sees this plan until you open it.'),
  preparing: phrase('Preparing the plan, so that it opens quickly…'),
  ready: phrase('The plan is ready to open.'),
  opening: phrase('Opening the rooms…'),
  open: phrase('The rooms are open.'),
  moving: phrase('Moving people…'),
  closing: phrase('Closing the rooms…'),
}

export function RoomsPanel({ participant, view }: MeetingProps): ReactNode {
  const { host } = participant
  const chair = participant.chair!
  const { rooms } = view.chair!
  const [problem, attempt] = useAttempt()
  const board = useRef<HTMLDivElement>(null)
  const [announcement, setAnnouncement] = useState('')

  const move = useCallback(
    (member: number, name: string, room: number) => {
      attempt(() => chair.move(member, room))
      setAnnouncement(
        t('{name} is placed in {room}.', { name, room: roomName(chair.view.rooms.names, room) }),
      )
      // The person's button is now in another card, so the focus follows it.
      requestAnimationFrame(() =>
        board.current
          ?.querySelector<HTMLElement>(`[data-member="${member}"] button`)
          ?.focus({ preventScroll: true }),
      )
    },
    [attempt, chair],
  )

  return (
    <div className="stack">
      {host && view.host ? (
        <LeaderControls host={host} view={view} problem={problem} attempt={attempt} />
      ) : (
        <>
          <p className="quiet">
            {t('Whoever leads adds, opens and closes the rooms. You can move people, and yourself.')}
          </p>
          <ErrorMessage>{problem}</ErrorMessage>
        </>
      )}
      <div ref={board} className="board">
        {[MAIN_ROOM, ...rooms.names.map((_, i) => i + 1)].map((room) => (
          <RoomCard key={room} {...{ room, rooms, host, chair, attempt, move }} everyone={view.people} />
        ))}
      </div>
      <output className="unseen">{announcement}</output>
    </div>
  )
}

interface ControlsProps {
  host: Host
  view: MeetingView
  problem: string | undefined
  attempt: Attempt
}

function LeaderControls({ host, view, problem, attempt }: ControlsProps): ReactNode {
  const { names, state, open, progress, uploadSeconds = 0, isPrivate } = view.host!.rooms
  const shuffle = (): void => attempt(() => host.shuffle({ bots: false }))
  return (
    <>
      <div className="row">
        <button disabled={names.length >= LIMITS.rooms} onClick={() => attempt(() => host.addRoom())}>
          <Plus /> {t('Add a room')}
        </button>
        {open ? (
          <DialogButton icon={Shuffle} face={t('Fill at random')} title={t('Move everyone at random?')}>
            <p>{t('The rooms are open, so people will be moved at once, and will hear other people.')}</p>
            <DialogActions cancel={t('Leave them')} confirm={t('Move everyone')} onConfirm={shuffle} />
          </DialogButton>
        ) : (
          <button disabled={names.length === 0} onClick={shuffle}>
            <Shuffle /> {t('Fill at random')}
          </button>
        )}
        <span className="spacer" />
        {open ? (
          <CloseRoomsButton host={host} secondsLeft={view.secondsLeft} attempt={attempt} />
        ) : (
          <button
            className="primary"
            disabled={names.length === 0}
            onClick={() => attempt(() => host.openRooms())}
          >
            {t('Open the rooms')}
          </button>
        )}
      </div>
      <Switch on={isPrivate} onChange={(on) => attempt(() => host.setPrivateRooms(on))}>
        {t('Guests see only their own room')}
      </Switch>
      <div className="rooms-status">
        <output className={problem ? 'problem' : 'quiet'}>
          {problem ??
            (names.length > 0
              ? t(STATES[state])
              : t('Add rooms, then drag people into them. The server never learns who is where.'))}
        </output>
        <div className="row joined">
          <progress
            aria-label={t('Upload of the encrypted plan')}
            value={progress ?? 0}
            className={progress === undefined ? 'idle' : ''}
          />
          {uploadSeconds > 2 && (
            <span className="quiet">{t('About {seconds} s to go.', { seconds: uploadSeconds })}</span>
          )}
        </div>
      </div>
      {open && <TimerForm host={host} secondsLeft={view.secondsLeft} attempt={attempt} />}
    </>
  )
}
