import type { Host, JamView, MeetingView } from '@sotto/client'
import { phrase, t } from '@sotto/protocol'
import { type ReactNode, useState } from 'react'
import { type MeetingProps, Name, Names, Notice, roomName, tx, useAttempt } from '../../common/index.ts'
import { RemoveDialog } from '../people/RemoveDialog.tsx'

const NO_JAMMER_FOUND = {
  elsewhere: phrase(
    'The jamming went on with everyone in this room silenced, so it is none of them. The server may be altering the sound.',
  ),
  gone: phrase('The sound is clean with everyone heard. If the jamming comes back, search again.'),
}

/** A notice moves the page, which a short wait is not worth. */
const LONG_WAIT_SECONDS = 5

interface Props {
  host: Host
  view: MeetingView
}

export function ChairNotices({ participant, view }: MeetingProps): ReactNode {
  const [{ host }, chair] = [participant, participant.chair!]
  const [problem, attempt] = useAttempt()
  const seconds = view.host?.muteSeconds ?? 0
  const successor = view.people.find(({ member }) => member === view.host?.successor)
  const helpRequests = Map.groupBy(
    view.people.filter(({ help, me }) => help && !me),
    ({ room }) => room,
  )
  return (
    <>
      {(problem ?? view.host?.problem) && <Notice>{problem ?? view.host?.problem}</Notice>}
      {seconds > LONG_WAIT_SECONDS && (
        <Notice>
          {t('Your uplink is slow. The server will enforce your latest mutes in about {seconds} s.', {
            seconds,
          })}
        </Notice>
      )}
      {successor && (
        <Notice polite>{tx('Handing the lead to {name}…', { name: <Name>{successor.name}</Name> })}</Notice>
      )}
      {host && view.host?.jamSearch && (
        <JamSearchNotice host={host} search={view.host.jamSearch} view={view} />
      )}
      {[...helpRequests].map(([room, people]) => (
        <Notice
          key={room}
          actions={{
            [t('Go there')]: () => attempt(() => chair.visit(room)),
            [t('Dismiss')]: () => attempt(() => people.forEach(({ member }) => chair.dismissHelp(member))),
          }}
        >
          {tx('{count, plural, one {{names} asks} other {{names} ask}} for help in {room}.', {
            count: people.length,
            names: <Names of={people} />,
            room: <Name>{roomName(view.rooms, room)}</Name>,
          })}
        </Notice>
      ))}
    </>
  )
}

function JamSearchNotice({ host, search, view }: Props & { search: JamView }): ReactNode {
  const [problem, attempt] = useAttempt()
  const [asking, setAsking] = useState(false)
  const end = (): void => host.endJamSearch()

  if (search.state === 'found') {
    const name =
      view.people.find(({ member }) => member === search.member)?.name ?? t('someone who has now left')
    const remove = (): void => attempt(() => (host.remove(search.member), end()))
    return (
      <>
        <Notice actions={{ [t('Remove them')]: () => setAsking(true), [t('Keep them muted')]: end }}>
          {tx(
            'The jamming began when {name} was let through, so they are now muted. A jammer who stops and starts can shift the blame, so this is a lead and not a proof.',
            { name: <Name>{name}</Name> },
          )}{' '}
          {problem}
        </Notice>
        {asking && <RemoveDialog name={name} remove={remove} onClose={() => setAsking(false)} />}
      </>
    )
  }
  if (!('trial' in search))
    return <Notice actions={{ [t('Close')]: end }}>{t(NO_JAMMER_FOUND[search.state])}</Notice>

  const answers = {
    [t('Still jammed')]: () => attempt(() => host.answerJamSearch(true)),
    [t('Sound is clean')]: () => attempt(() => host.answerJamSearch(false)),
  }
  const listening = search.state === 'listen'
  return (
    <Notice actions={{ ...(listening && answers), [t('Stop searching')]: end }}>
      {t('Looking for a jammer in your room: trial {trial} of at most {most}.', {
        trial: search.trial,
        most: search.mostTrials,
      })}{' '}
      {!listening && t('Silencing some of the people…')}
      {listening &&
        (view.sound === 'garbled'
          ? t('What reaches you now fails its checks.')
          : t('What reaches you now passes its checks.'))}
    </Notice>
  )
}
