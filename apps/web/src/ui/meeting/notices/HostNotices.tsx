import type { Host, MeetingView } from '@sotto/client'
import type { ReactNode } from 'react'
import { Name, Names, Notice, roomName } from '../../common/index.ts'
import { JamSearchNotice } from './JamSearchNotice.tsx'

export function HostNotices({ host, view }: { host: Host; view: MeetingView }): ReactNode {
  const helpRequests = Map.groupBy(
    view.people.filter(({ help }) => help),
    ({ room }) => room,
  )
  return (
    <>
      {view.host?.problem && <Notice>{view.host.problem}</Notice>}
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
