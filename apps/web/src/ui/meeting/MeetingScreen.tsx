import type { MeetingView } from '@sotto/client'
import { Lock } from 'lucide-react'
import { type ReactNode, useState, useSyncExternalStore } from 'react'
import { Heading, Name, Notice, type ScreenProps, useView, Wordmark } from '../common/index.ts'
import { Outlet } from '../feature.tsx'
import { Chat, useChatToAll } from './Chat.tsx'
import { Controls } from './Controls.tsx'
import { EndScreen } from './EndScreen.tsx'
import { InviteCard } from './InviteCard.tsx'
import { HostNotices } from './notices/HostNotices.tsx'
import { OrderNotices } from './notices/OrderNotices.tsx'
import { StatusNotices } from './notices/StatusNotices.tsx'
import { Panels } from './Panels.tsx'
import { WaitingList } from './people/WaitingList.tsx'
import { ClosingNotice, CurrentRoomNotice } from './rooms/RoomNotices.tsx'
import { SecurityCode } from './SecurityCode.tsx'
import { WaitingScreen } from './WaitingScreen.tsx'

const WIDE = matchMedia('(min-width: 56rem)')

function watchWidth(listener: () => void): () => void {
  WIDE.addEventListener('change', listener)
  return () => WIDE.removeEventListener('change', listener)
}

export function MeetingScreen({ app, visit, participant, hostVerifier }: ScreenProps<'meeting'>): ReactNode {
  const view = useView(participant)
  const verdict = useView(hostVerifier)
  const wide = useSyncExternalStore(watchWidth, () => WIDE.matches)
  const [panel, setPanel] = useState('people')
  const [chatToAll, setChatToAll] = useChatToAll(view)
  const { host } = participant
  const meeting = { participant, view }
  const switchboard = view.settings?.switchboard ?? false
  if (view.ending) return <EndScreen app={app} visit={visit} view={view} />
  if (view.phase === 'connecting' || view.phase === 'waiting') return <WaitingScreen {...meeting} />
  const chat = <Chat {...meeting} toAll={chatToAll} setToAll={setChatToAll} />
  return (
    <div className="meeting">
      <header className="top-bar">
        <Wordmark />
        {!switchboard && <SoundStatus view={view} />}
        <Outlet name="status" with={meeting} />
        <SecurityCode view={view} host={verdict} />
      </header>
      <main>
        <Heading unseen>{switchboard ? 'The switchboard' : 'The meeting'}</Heading>
        <div className="side">
          {host && view.host && (
            <>
              <InviteCard host={host} view={view.host} />
              <WaitingList host={host} view={view.host} />
            </>
          )}
          {wide && !switchboard && (
            <div className="card chat-card">
              <h2>Chat</h2>
              {chat}
            </div>
          )}
          <Outlet name="sideCard" with={meeting} />
        </div>
        <Panels
          {...meeting}
          visit={visit}
          chosen={panel}
          onChoose={setPanel}
          chat={!wide && !switchboard && chat}
          hostRecognised={verdict?.verdict === 'recognised'}
        />
      </main>
      {/* Notices are at the bottom, so that they move no control as they come and go. */}
      <div className="dock">
        <section className="pinned" aria-label="Notices">
          {verdict?.verdict === 'changed' && (
            <Notice
              grave
              actions={{
                'Get out': () => participant.leave(),
                'Trust the new key': () => hostVerifier.accept(),
              }}
            >
              <strong>The host’s key has changed.</strong> This is not the key that{' '}
              <Name>{verdict.name}</Name> had before. They may be on a new device, or someone may be posing as
              them. Your microphone was turned off: ask them by another way before you speak.
            </Notice>
          )}
          <Outlet name="urgentNotices" with={{ ...meeting, visit }} />
          <StatusNotices visit={visit} {...meeting} />
          <OrderNotices {...meeting} />
          {host && <HostNotices host={host} view={view} />}
          <Outlet name="notices" with={{ ...meeting, openPanel: panel, showPanel: setPanel }} />
          <ClosingNotice {...meeting} visit={visit} />
          <CurrentRoomNotice {...meeting} visit={visit} chatToAll={chatToAll} />
        </section>
        <Controls {...meeting} visit={visit} />
      </div>
    </div>
  )
}

function SoundStatus({ view }: { view: MeetingView }): ReactNode {
  const live = view.phase === 'joined' && view.sound !== 'connecting' && view.sound !== 'no-key'
  const label = view.changingKeys ? 'Changing the key…' : `Sound is encrypted · ${view.settings?.level} bits`
  return (
    <output
      className={live && !view.changingKeys && view.absentKeyHolders.count === 0 ? 'chip good' : 'chip'}
    >
      <Lock /> {live ? label : 'Connecting the sound…'}
      {live && view.link.transport === 'tcp' && ' · over TCP'}
      {live && view.link.transport === 'websocket' && ' · over WebSocket'}
    </output>
  )
}
