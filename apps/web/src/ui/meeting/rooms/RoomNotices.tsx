import { DoorOpen, LifeBuoy, Megaphone, Timer } from 'lucide-react'
import { type ReactNode, useEffect } from 'react'
import { formatDuration, Name, Names, Notice, roomName, type VisitProps } from '../../common/index.ts'

const WARNING_SECONDS = 60

const SPEAK_TO_ALL = {
  off: 'Speak to all rooms',
  starting: 'Opening the line…',
  on: 'Stop speaking to all rooms',
  stopping: 'Still heard in all rooms…',
}

interface Props extends VisitProps {
  chatToAll: boolean
}

/** Shows which room this person is in, and with whom. It stays in view, since it says who can hear. */
export function CurrentRoomNotice({ participant, view, chatToAll }: Props): ReactNode {
  const { me, rooms, people, secondsLeft } = view
  const { host } = participant
  if (!me || rooms.length === 0) return null
  const others = people.filter((person) => person.room === me.room && !person.me)
  const moving = me.nextRoom !== me.room
  const coming = people.filter((person) => person.room !== me.room && person.nextRoom === me.room)
  const toAll = view.host?.rooms.speakingToAll ?? 'off'
  const asked = toAll === 'on' || toAll === 'starting'
  const heardByAll = toAll !== 'off' || me.toAll
  const tone = heardByAll || chatToAll ? 'grave' : moving || coming.length > 0 ? 'moving' : 'calm'
  return (
    <section className={`notice current-room ${tone}`} aria-label="Your room">
      {tone === 'grave' ? <Megaphone /> : <DoorOpen />}
      <p aria-live="polite">
        {chatToAll && <strong>Your next chat message goes to everyone, in all rooms. </strong>}
        {heardByAll ? (
          <>
            <strong>
              {toAll === 'starting' ? 'All rooms are about to hear you.' : 'You are speaking to all rooms.'}
            </strong>{' '}
            You hear only your own.
          </>
        ) : (
          <>
            You are in <Name>{roomName(rooms, me.room)}</Name>,{' '}
            {others.length > 0 ? (
              <>
                with <Names of={others} />
              </>
            ) : (
              'alone'
            )}
            .
          </>
        )}
        {moving && (
          <strong>
            {' '}
            Moving to <Name>{roomName(rooms, me.nextRoom)}</Name>…
          </strong>
        )}
        {!moving && coming.length > 0 && (
          <strong>
            {' '}
            <Names of={coming} /> will be here in a moment.
          </strong>
        )}
        {people.some((person) => person.toAll && !person.me) && ' The host is speaking to all rooms.'}
      </p>
      {secondsLeft !== undefined && (
        <span className="chip" role="timer">
          <Timer /> {formatDuration(secondsLeft)} left
        </span>
      )}
      {host ? (
        <button className={toAll === 'off' ? '' : 'danger'} onClick={() => host.speakToAll(!asked)}>
          <Megaphone /> {SPEAK_TO_ALL[toAll]}
        </button>
      ) : (
        <button className={me.help ? 'warning' : ''} onClick={() => participant.askForHelp(!me.help)}>
          <LifeBuoy /> {me.help ? 'Cancel the call for help' : 'Ask the host for help'}
        </button>
      )}
    </section>
  )
}

/** Warns that the rooms' timer is running out. It chimes, since people may not be looking at the tab. */
export function ClosingNotice({ participant: { host }, view, visit: { devices } }: VisitProps): ReactNode {
  const { rooms, secondsLeft = Infinity } = view
  const soon = rooms.length > 0 && secondsLeft <= WARNING_SECONDS
  useEffect(() => {
    if (soon) devices.testSpeaker()
  }, [soon, devices])
  return (
    soon && (
      <Notice actions={host && { 'Keep the rooms open': () => host.setTimer() }}>
        <strong>The rooms are about to close.</strong> When the time is up, everyone will hear you.
      </Notice>
    )
  )
}
