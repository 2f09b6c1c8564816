import type { Person } from '@sotto/client'
import { isClassic } from '@sotto/protocol'
import { Mic, MicOff } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import {
  ErrorMessage,
  groupByRoom,
  type MeetingProps,
  Name,
  Names,
  roomName,
  StableList,
  Switch,
  useAttempt,
} from '../../common/index.ts'
import { PersonRow } from './PersonRow.tsx'
import { useRemoveDialog } from './RemoveDialog.tsx'
import { shortlist } from './shortlist.ts'

/** A longer roster gets a search field and a list of speakers, since a speaker may be out of view. */
const SHORT_ROSTER = 9

interface Props extends MeetingProps {
  hostRecognised: boolean
}

export function Roster({ participant, view, hostRecognised }: Props): ReactNode {
  const { host } = participant
  const [problem, attempt] = useAttempt()
  const [removeDialog, askToRemove] = useRemoveDialog((member) => attempt(() => host?.remove(member)))
  const switchboard = view.settings?.switchboard ?? false
  const absentCoHosts = view.host?.isHost ? view.host.coHosts.filter(({ present }) => !present) : []
  const { people, speakers, rooms, settings } = view
  const speaking = people.filter((person) => person.speaking && !person.me)
  const unnamedSpeakers = speakers > 0 ? `${speakers} people at once` : 'nobody else'
  const classic = settings !== undefined && isClassic(settings.suite)
  const [query, setQuery] = useState('')
  const { shown, more } = shortlist(people, query)
  const listeners = people.filter(({ audience }) => audience).length
  const audienceInUse = listeners > 0 || (view.host?.audienceOnEntry ?? false)
  const itemOf = (person: Person): [number, ReactNode] => [
    person.member,
    <PersonRow
      key={person.member}
      {...person}
      movingTo={person.nextRoom === person.room ? undefined : roomName(rooms, person.nextRoom)}
      enforceable={settings?.muteMasks ?? true}
      classic={classic}
      recognised={person.host && hostRecognised}
      participant={participant}
      switchboard={switchboard}
      hostApi={host}
      byHost={view.host?.isHost ?? false}
      audienceInUse={audienceInUse}
      attempt={attempt}
      askToRemove={askToRemove}
    />,
  ]
  return (
    <section className="roster stack" aria-label="People">
      {host && view.host && !switchboard && (
        <div className="row">
          <button onClick={() => host.muteAll()}>
            <MicOff /> Mute all
          </button>
          <button
            disabled={!people.some(({ hostMuted, audience }) => hostMuted && !audience)}
            onClick={() => host.unmuteAll()}
          >
            <Mic /> Lift all mutes
          </button>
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
      {(people.length > SHORT_ROSTER || query) && (
        <input
          type="search"
          aria-label="Find a person"
          placeholder={`Find one of ${people.length.toLocaleString('en')} people`}
          maxLength={64}
          value={query}
          onChange={(event) => setQuery(event.target.value)}
        />
      )}
      <ErrorMessage>{problem}</ErrorMessage>
      {people.length > SHORT_ROSTER && !switchboard && (
        <p className="quiet speakers">
          Speaking: {speaking.length > 0 ? <Names of={speaking} /> : unnamedSpeakers}
        </p>
      )}
      {groupByRoom(view).map(({ room, name, people: inside }) => (
        <div key={room}>
          {rooms.length > 0 && (
            <h2>
              <Name>{name}</Name> <span className="count">{inside.length}</span>
            </h2>
          )}
          <StableList items={new Map(inside.filter(({ member }) => shown.has(member)).map(itemOf))} />
        </div>
      ))}
      {more > 0 && <p className="quiet">And {more.toLocaleString('en')} more. Type a name to find them.</p>}
      {shown.size === 0 && query && <p className="quiet">Nobody here has that name.</p>}
      {host && audienceInUse && (
        <p className="quiet">
          {listeners.toLocaleString('en')} in the audience. They only listen, to the main room. The server
          knows which connections they are, and that they do not speak.
        </p>
      )}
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
      {host && removeDialog}
    </section>
  )
}
