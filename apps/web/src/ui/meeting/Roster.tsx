import type { MeetingView, Participant, Party } from '@sotto/client'
import { isClassic } from '@sotto/protocol'
import { Mic, MicOff } from 'lucide-react'
import { type ReactNode, useCallback, useState } from 'react'
import { type Contacts, verdictOn } from '../../state/contacts.ts'
import { Problem } from '../Field.tsx'
import { useAttempt, useView } from '../hooks.ts'
import { Switch } from '../Switch.tsx'
import { PersonRow } from './PersonRow.tsx'
import { PeopleSearch, shortlist } from './PeopleSearch.tsx'
import { byRoom, namesOf, roomName } from './words.ts'

/** Beyond this, a speaker's row may be out of view, or there may be too many speakers to name. */
const SEEN_AT_A_GLANCE = 9

interface Props {
  participant: Participant
  view: MeetingView
  contacts: Contacts
  hostRecognised: boolean
}

export function Roster({ participant, view, contacts, hostRecognised }: Props): ReactNode {
  const { host, lines } = participant
  const [problem, attempt] = useAttempt()
  const pins = useView(contacts)
  const dial = useCallback(
    (party: Party) =>
      attempt(() => {
        lines.call(party.member)
        contacts.meet(party)
      }),
    [attempt, lines, contacts],
  )
  const mayDial = view.lines.service && (!view.lines.call || view.lines.call.end)
  const switchboard = view.settings?.switchboard ?? false
  const absentCoHosts = view.host?.isHost ? view.host.coHosts.filter(({ present }) => !present) : []
  const { people, speakers, rooms, settings } = view
  const speaking = people.filter((person) => person.speaking && !person.me)
  const classic = settings !== undefined && isClassic(settings.suite)
  const [sought, setSought] = useState('')
  const { shown, more } = shortlist(people, sought)
  const listeners = people.filter(({ audience }) => audience).length
  const audienceInUse = listeners > 0 || (view.host?.audienceOnEntry ?? false)
  return (
    <section className="roster stack" aria-label="People">
      {host && view.host && !switchboard && (
        <div className="row">
          <button onClick={() => host.muteAll()}>
            <MicOff /> Mute all
          </button>
          {people.some(({ hostMuted, audience }) => hostMuted && !audience) && (
            <button onClick={() => host.unmuteAll()}>
              <Mic /> Lift all mutes
            </button>
          )}
          <span className="spacer" />
          <Switch on={view.host.muteOnEntry} onChange={(on) => host.setMuteOnEntry(on)}>
            Mute on entry
          </Switch>
          {!classic && (
            <Switch on={view.host.audienceOnEntry} onChange={(on) => host.setAudienceOnEntry(on)}>
              Audience on entry
            </Switch>
          )}
        </div>
      )}
      {host && audienceInUse && (
        <p className="quiet">
          {listeners.toLocaleString('en')} in the audience. They only listen, to the main room. The server
          knows which connections they are, and that they do not speak.
        </p>
      )}
      {(people.length > SEEN_AT_A_GLANCE || sought) && (
        <PeopleSearch value={sought} count={people.length} onChange={setSought} />
      )}
      <Problem>{problem}</Problem>
      {people.length > SEEN_AT_A_GLANCE && !switchboard && (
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
            {inside
              .filter(({ member }) => shown.has(member))
              .map((person) => (
                <PersonRow
                  key={person.member}
                  {...person}
                  movingTo={person.nextRoom === room ? undefined : roomName(rooms, person.nextRoom)}
                  enforceable={settings?.muteMasks ?? true}
                  classic={classic}
                  recognised={person.host && hostRecognised}
                  contact={person.contactKey && !person.me ? verdictOn(pins, person as Party) : undefined}
                  dial={mayDial ? dial : undefined}
                  switchboard={switchboard}
                  console={host}
                  byHost={view.host?.isHost ?? false}
                  audienceInUse={audienceInUse}
                  attempt={attempt}
                />
              ))}
          </ul>
        </div>
      ))}
      {more > 0 && <p className="quiet">And {more.toLocaleString('en')} more. Type a name to find them.</p>}
      {shown.size === 0 && sought && <p className="quiet">Nobody here has that name.</p>}
      {people.length === 1 && <p className="quiet">You are the only one here.</p>}
      {host && (
        <div className="row">
          {people.length > 1 && !classic && !switchboard && !view.host?.jamSearch && (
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
