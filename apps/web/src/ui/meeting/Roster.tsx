import type { Host, MeetingView } from '@sotto/client'
import { isClassic } from '@sotto/protocol'
import { Mic, MicOff } from 'lucide-react'
import type { ReactNode } from 'react'
import { Problem } from '../Field.tsx'
import { useAttempt } from '../hooks.ts'
import { Switch } from '../Switch.tsx'
import { PersonRow } from './PersonRow.tsx'
import { byRoom, namesOf, roomName } from './words.ts'

/** Beyond this, a speaker's row may be out of view, or there may be too many speakers to name. */
const SEEN_AT_A_GLANCE = 9

interface Props {
  view: MeetingView
  host: Host | undefined
  hostRecognised: boolean
}

export function Roster({ view, host, hostRecognised }: Props): ReactNode {
  const [problem, attempt] = useAttempt()
  const absentCoHosts = view.host?.isHost ? view.host.coHosts.filter(({ present }) => !present) : []
  const { people, speakers, rooms, settings } = view
  const speaking = people.filter((person) => person.speaking && !person.me)
  const classic = settings !== undefined && isClassic(settings.suite)
  return (
    <section className="roster stack" aria-label="People">
      {host && view.host && (
        <div className="row">
          <button onClick={() => host.muteAll()}>
            <MicOff /> Mute all
          </button>
          {people.some(({ hostMuted }) => hostMuted) && (
            <button onClick={() => host.unmuteAll()}>
              <Mic /> Lift all mutes
            </button>
          )}
          <span className="spacer" />
          <Switch on={view.host.muteOnEntry} onChange={(on) => host.setMuteOnEntry(on)}>
            Mute on entry
          </Switch>
        </div>
      )}
      <Problem>{problem}</Problem>
      {people.length > SEEN_AT_A_GLANCE && (
        <p className="quiet speakers">
          Speaking: {namesOf(speaking) || (speakers > 0 ? `${speakers} people at once` : 'nobody else')}
        </p>
      )}
      {byRoom(view).map(({ room, name, people: inside }) => (
        <div key={room}>
          {rooms.length > 0 && (
            <h2>
              <bdi>{name}</bdi> <span className="count">{inside.length}</span>
            </h2>
          )}
          <ul>
            {inside.map((person) => (
              <PersonRow
                key={person.member}
                {...person}
                movingTo={person.nextRoom === room ? undefined : roomName(rooms, person.nextRoom)}
                enforceable={settings?.muteMasks ?? true}
                classic={classic}
                recognised={person.host && hostRecognised}
                console={host}
                byHost={view.host?.isHost ?? false}
                attempt={attempt}
              />
            ))}
          </ul>
        </div>
      ))}
      {people.length === 1 && <p className="quiet">You are the only one here.</p>}
      {host && (
        <div className="row">
          {people.length > 1 && !classic && !view.host?.jamSearch && (
            <button className="plain" onClick={() => attempt(() => host.findJammer())}>
              Look for a jammer
            </button>
          )}
          {absentCoHosts.length > 0 && (
            <button
              className="plain"
              onClick={() => absentCoHosts.forEach(({ member }) => host.revoke(member))}
            >
              Revoke{' '}
              {absentCoHosts.length === 1
                ? 'the co-host who has'
                : `the ${absentCoHosts.length} co-hosts who have`}{' '}
              left
            </button>
          )}
        </div>
      )}
    </section>
  )
}
