import type { MeetingView } from '@sotto/client'
import { phrase, t } from '@sotto/protocol'
import { DoorOpen, LifeBuoy, Megaphone, Timer } from 'lucide-react'
import { type ReactNode, useEffect } from 'react'
import {
  formatDuration,
  type MeetingProps,
  Name,
  Names,
  Notice,
  roomName,
  tx,
  useAttempt,
  type VisitProps,
} from '../../common/index.ts'

const WARNING_SECONDS = 60

const SPEAK_TO_ALL = {
  off: phrase('Speak to all rooms'),
  starting: phrase('Opening the line…'),
  on: phrase('Stop speaking to all rooms'),
  stopping: phrase('Still heard in all rooms…'),
}

interface Props extends VisitProps {
  chatToAll: boolean
}

/** Shows which room this person is in, and with whom. It stays in view, since it says who can hear. */
export function CurrentRoomNotice({ participant, view, chatToAll }: Props): ReactNode {
  const { me, rooms, people, secondsLeft } = view
  const { host } = participant
  if (!me || rooms.length === 0) return null
  const moving = me.nextRoom !== me.room
  const coming = people.filter((person) => person.room !== me.room && person.nextRoom === me.room)
  const toAll = view.host?.rooms.speakingToAll ?? 'off'
  const asked = toAll === 'on' || toAll === 'starting'
  const heardByAll = toAll !== 'off' || me.toAll
  const tone = heardByAll || chatToAll ? 'grave' : moving || coming.length > 0 ? 'moving' : 'calm'
  return (
    <section className={`notice current-room ${tone}`} aria-label={t('Your room')}>
      {tone === 'grave' ? <Megaphone /> : <DoorOpen />}
      <p aria-live="polite">
        {chatToAll && <strong>{t('Your next chat message goes to everyone, in all rooms.')} </strong>}
        {!heardByAll && whereIs(view)}
        {heardByAll &&
          (toAll === 'starting'
            ? tx('<b>All rooms are about to hear you.</b> You hear only your own.')
            : tx('<b>You are speaking to all rooms.</b> You hear only your own.'))}
        {moving && (
          <strong> {tx('Moving to {room}…', { room: <Name>{roomName(rooms, me.nextRoom)}</Name> })}</strong>
        )}
        {!moving && coming.length > 0 && (
          <strong> {tx('{names} will be here in a moment.', { names: <Names of={coming} /> })}</strong>
        )}
        {people.some((person) => person.toAll && !person.me) && ` ${t('The host is speaking to all rooms.')}`}
      </p>
      {secondsLeft !== undefined && (
        <span className="chip" role="timer">
          <Timer /> {t('{time} left', { time: formatDuration(secondsLeft) })}
        </span>
      )}
      {host ? (
        <button className={toAll === 'off' ? '' : 'danger'} onClick={() => host.speakToAll(!asked)}>
          <Megaphone /> {t(SPEAK_TO_ALL[toAll])}
        </button>
      ) : (
        <button className={me.help ? 'warning' : ''} onClick={() => participant.askForHelp(!me.help)}>
          <LifeBuoy /> {me.help ? t('Cancel the call for help') : t('Ask the host for help')}
        </button>
      )}
    </section>
  )
}

function whereIs({ me, people, rooms }: MeetingView): ReactNode {
  const others = people.filter((person) => person.room === me!.room && !person.me)
  const room = <Name>{roomName(rooms, me!.room)}</Name>
  return others.length > 0
    ? tx('You are in {room}, with {names}.', { room, names: <Names of={others} /> })
    : tx('You are in {room}, alone.', { room })
}

/** Warns that the rooms' timer is running out. It chimes, since people may not be looking at the tab. */
export function ClosingNotice({ participant: { host }, view, visit: { devices } }: VisitProps): ReactNode {
  const { rooms, secondsLeft = Infinity, hostAway } = view
  const soon = rooms.length > 0 && secondsLeft <= WARNING_SECONDS
  useEffect(() => {
    if (soon) devices.testSpeaker()
  }, [soon, devices])
  if (!soon) return null
  return (
    <Notice actions={host && { [t('Keep the rooms open')]: () => host.setTimer() }}>
      {hostAway && secondsLeft === 0
        ? tx(
            '<b>The time is up.</b> The rooms close as soon as the host is back, and then everyone will hear you.',
          )
        : tx('<b>The rooms are about to close.</b> When the time is up, everyone will hear you.')}
    </Notice>
  )
}

/** Both ends of a knock at a room. */
export function KnockNotices({ participant, view }: MeetingProps): ReactNode {
  // These fail only while the connection is down, which has its own notice.
  const [, attempt] = useAttempt()
  const { knock, rooms } = view.chair ?? {}
  const room = knock && <Name>{roomName(rooms!.names, knock.room)}</Name>
  const withdraw = (): void => attempt(() => participant.chair?.knock())
  return (
    <>
      {view.knocks.map(({ id, name }) => (
        <Notice
          key={id}
          actions={{
            [t('Come in')]: () => attempt(() => participant.answerKnock(id, true)),
            [t('Not yet')]: () => attempt(() => participant.answerKnock(id, false)),
          }}
        >
          {tx('{name} is knocking at your room.', { name: <Name>{name}</Name> })}
        </Notice>
      ))}
      {knock && (
        <Notice actions={{ [knock.refused ? t('Dismiss') : t('Stop knocking')]: withdraw }}>
          {knock.refused
            ? tx('{room} says: not yet.', { room })
            : tx('You are knocking at {room}…', { room })}
        </Notice>
      )}
    </>
  )
}
