import type { Host, JamView, MeetingView } from '@sotto/client'
import { type ReactNode, useState } from 'react'
import { Name, Names, Notice, roomName, useAttempt } from '../../common/index.ts'
import { RemoveDialog } from '../people/RemoveDialog.tsx'

const NO_JAMMER_FOUND = {
  elsewhere:
    'The jamming went on with everyone in this room silenced, so it is none of them. The server may be altering the sound.',
  gone: 'The sound is clean with everyone heard. If the jamming comes back, search again.',
}

/** A notice moves the page, which a short wait is not worth. */
const LONG_WAIT_SECONDS = 5

interface Props {
  host: Host
  view: MeetingView
}

export function HostNotices({ host, view }: Props): ReactNode {
  const muteSeconds = view.host?.muteSeconds ?? 0
  const helpRequests = Map.groupBy(
    view.people.filter(({ help }) => help),
    ({ room }) => room,
  )
  return (
    <>
      {view.host?.problem && <Notice>{view.host.problem}</Notice>}
      {muteSeconds > LONG_WAIT_SECONDS && (
        <Notice>
          Your uplink is slow. The server will enforce your latest mutes in about {muteSeconds} s.
        </Notice>
      )}
      {view.host?.jamSearch && <JamSearchNotice host={host} search={view.host.jamSearch} view={view} />}
      {[...helpRequests].map(([room, people]) => (
        <Notice
          key={room}
          actions={{
            'Go there': () => host.visit(room),
            Dismiss: () => people.forEach(({ member }) => host.dismissHelp(member)),
          }}
        >
          <Names of={people} /> {people.length === 1 ? 'asks' : 'ask'} for help in{' '}
          <Name>{roomName(view.rooms, room)}</Name>.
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
    const suspect = view.people.find(({ member }) => member === search.member)
    const remove = (): void => attempt(() => (host.remove(search.member), end()))
    return (
      <>
        <Notice actions={{ 'Remove them': () => setAsking(true), 'Keep them muted': end }}>
          The jamming began when <Name>{suspect?.name ?? 'someone who has now left'}</Name> was let through,
          so they are now muted. A jammer who stops and starts can shift the blame, so this is a lead and not
          a proof. {problem}
        </Notice>
        {asking && (
          <RemoveDialog name={suspect?.name ?? 'them'} remove={remove} onClose={() => setAsking(false)} />
        )}
      </>
    )
  }
  if (!('trial' in search)) return <Notice actions={{ Close: end }}>{NO_JAMMER_FOUND[search.state]}</Notice>

  const answers = {
    'Still jammed': () => attempt(() => host.answerJamSearch(true)),
    'Sound is clean': () => attempt(() => host.answerJamSearch(false)),
  }
  const listening = search.state === 'listen'
  return (
    <Notice actions={{ ...(listening && answers), 'Stop searching': end }}>
      Looking for a jammer in your room: trial {search.trial} of at most {search.mostTrials}.{' '}
      {listening
        ? `What reaches you now ${view.sound === 'garbled' ? 'fails' : 'passes'} its checks.`
        : 'Silencing some of the people…'}
    </Notice>
  )
}
