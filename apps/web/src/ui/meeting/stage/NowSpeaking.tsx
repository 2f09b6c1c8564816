import type { MeetingView, Person } from '@sotto/client'
import { t } from '@sotto/protocol'
import { AudioLines, DoorOpen, Timer } from 'lucide-react'
import type { ReactNode } from 'react'
import {
  formatDuration,
  formatNumber,
  type MeetingProps,
  Name,
  Names,
  roomName,
  tx,
} from '../../common/index.ts'
import { Avatar } from '../people/Avatar.tsx'
import { AttendanceButton } from './AttendanceButton.tsx'

const FACES_SHOWN = 12

/** Which room this is, who is speaking, and who is next. Each line keeps its height, whatever it says. */
export function NowSpeaking({ view }: MeetingProps): ReactNode {
  const { me, people, rooms, speakersList, chair } = view
  const here = people.filter(({ room }) => room === me?.room)
  const [next] = speakersList.queue
  return (
    <section className="card now whole" aria-label={t('Now')}>
      <div className="row joined">
        <h2>
          <DoorOpen /> <Name className="one-line">{roomName(rooms, me?.room ?? 0)}</Name>
        </h2>
        <span className="spacer" />
        {chair?.attendance && <AttendanceButton attendance={chair.attendance} />}
      </div>
      <Speaking view={view} />
      <div className="row joined turn">
        <span className="one-line">
          {speakersList.speaker && tx('Turn: {name}', { name: <Name>{speakersList.speaker.name}</Name> })}
          {speakersList.speaker && next && ' · '}
          {next && tx('Next: {name}', { name: <Name>{next.name}</Name> })}
        </span>
        <TurnClock {...speakersList} />
      </div>
      <Faces people={here} />
    </section>
  )
}

function Speaking({ view: { people, speakers } }: { view: MeetingView }): ReactNode {
  const speaking = people.filter((person) => person.speaking)
  const isQuiet = speaking.length === 0 && speakers === 0
  return (
    <p className={isQuiet ? 'speaking-now silent' : 'speaking-now'}>
      <AudioLines />
      <span className="one-line">
        {isQuiet && t('Nobody is speaking')}
        {speaking.length > 0 && (
          <>
            <span className="unseen">{t('Speaking:')} </span>
            <Names of={speaking} />
          </>
        )}
        {!isQuiet &&
          speaking.length === 0 &&
          t('{count, plural, one {Someone is} other {# people are}} speaking', { count: speakers })}
      </span>
    </p>
  )
}

function TurnClock({ speaker, secondsUsed = 0, limitSeconds }: MeetingView['speakersList']): ReactNode {
  if (!speaker) return null
  const left = (limitSeconds ?? Infinity) - secondsUsed
  const time = formatDuration(limitSeconds ? Math.abs(left) : secondsUsed)
  return (
    <span className={left <= 0 ? 'chip warning' : 'chip'} role="timer" aria-label={t('Speaking time')}>
      <Timer /> {!limitSeconds ? time : left > 0 ? t('{time} left', { time }) : t('{time} over', { time })}
    </span>
  )
}

/** A picture of what the People panel lists. */
function Faces({ people }: { people: Person[] }): ReactNode {
  const more = people.length - FACES_SHOWN
  return (
    <div className="faces" aria-hidden>
      {people.slice(0, more > 0 ? FACES_SHOWN - 1 : undefined).map(({ member, name, bot, speaking }) => (
        <span key={member} className={speaking ? 'face speaking' : 'face'}>
          <Avatar member={member} name={name} bot={bot} />
          <Name className="one-line">{name}</Name>
        </span>
      ))}
      {more > 0 && (
        <span className="face">
          <span className="avatar more">+{formatNumber(more + 1)}</span>
        </span>
      )}
    </div>
  )
}
