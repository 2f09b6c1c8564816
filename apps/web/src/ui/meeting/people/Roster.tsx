import type { Person } from '@sotto/client'
import { isClassic, t } from '@sotto/protocol'
import { Mic, MicOff } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import {
  ErrorMessage,
  groupByRoom,
  type MeetingProps,
  Name,
  roomName,
  StableList,
  Switch,
  useAttempt,
} from '../../common/index.ts'
import { PersonDialog } from './PersonDialog.tsx'
import { PersonRow } from './PersonRow.tsx'
import { useRemoveDialog } from './RemoveDialog.tsx'
import { shortlist } from './shortlist.ts'

/** A longer roster gets a search field. */
const SHORT_ROSTER = 9

interface Props extends MeetingProps {
  hostRecognised: boolean
  writeTo: (member: number) => void
}

export function Roster({ participant, view, hostRecognised, writeTo }: Props): ReactNode {
  const { host, chair } = participant
  const [problem, attempt] = useAttempt()
  const [removeDialog, askToRemove] = useRemoveDialog((member) => attempt(() => host?.remove(member)))
  const switchboard = view.settings?.switchboard ?? false
  const absentCoHosts = view.host?.isHost ? view.host.coHosts.filter(({ present }) => !present) : []
  const { people, rooms, settings } = view
  const [moreFor, showMore] = useState<number>()
  const chosen = people.find(({ member }) => member === moreFor)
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
      chair={chair}
      showMore={showMore}
      hostApi={host}
      byHost={view.host?.isHost ?? false}
      audienceInUse={audienceInUse}
      attempt={attempt}
      askToRemove={askToRemove}
    />,
  ]
  return (
    <section className="roster stack" aria-label={t('People')} tabIndex={-1}>
      {chair && !switchboard && (
        <div className="row">
          <button onClick={() => attempt(() => chair.muteAll())}>
            <MicOff /> {t('Mute all')}
          </button>
          <button
            disabled={!people.some(({ hostMuted, audience }) => hostMuted && !audience)}
            onClick={() => attempt(() => chair.unmuteAll())}
          >
            <Mic /> {t('Lift all mutes')}
          </button>
        </div>
      )}
      {host && view.host && !switchboard && (
        <div className="row spread">
          <Switch on={view.host.muteOnEntry} onChange={(on) => host.setMuteOnEntry(on)}>
            {t('Mute on entry')}
          </Switch>
          {!classic && (
            <Switch on={view.host.audienceOnEntry} onChange={(on) => host.setAudienceOnEntry(on)}>
              {t('Audience on entry')}
            </Switch>
          )}
        </div>
      )}
      {(people.length > SHORT_ROSTER || query) && (
        <input
          type="search"
          aria-label={t('Find a person')}
          placeholder={t('Find one of {count} people', { count: people.length })}
          value={query}
          onChange={(event) => setQuery(event.target.value)}
        />
      )}
      <ErrorMessage>{problem}</ErrorMessage>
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
      {more > 0 && (
        <p className="quiet">{t('And {count} more. Type a name to find them.', { count: more })}</p>
      )}
      {shown.size === 0 && query && <p className="quiet">{t('Nobody here has that name.')}</p>}
      {host && audienceInUse && (
        <p className="quiet">
          {t(
            '{count} in the audience. They only listen, to the main room. The server knows which connections they are, and that they do not speak.',
            { count: listeners },
          )}
        </p>
      )}
      {people.length === 1 && <p className="quiet">{t('You are the only one here.')}</p>}
      {host && (
        <div className="row">
          {people.length > 1 && !classic && !switchboard && !view.host?.jamSearch && (
            <button className="plain" onClick={() => attempt(() => host.findJammer())}>
              {t('Look for a jammer')}
            </button>
          )}
          {absentCoHosts.length > 0 && (
            <button
              className="plain"
              onClick={() => absentCoHosts.forEach(({ member }) => host.revoke(member))}
            >
              {t(
                '{count, plural, one {Revoke the co-host who has left} other {Revoke the # co-hosts who have left}}',
                { count: absentCoHosts.length },
              )}
            </button>
          )}
        </div>
      )}
      {view.privateRooms && rooms.length > 0 && !chair && (
        <p className="quiet">{t('You see only who is in your own room, and the hosts.')}</p>
      )}
      {host && removeDialog}
      {chosen && (
        <PersonDialog
          {...{ participant, view, attempt, writeTo }}
          person={chosen}
          onClose={() => showMore(undefined)}
        />
      )}
    </section>
  )
}
