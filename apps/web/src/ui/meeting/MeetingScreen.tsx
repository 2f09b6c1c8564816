import type { MeetingView, Participant } from '@sotto/client'
import { Lock } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import type { Key } from 'react-aria-components'
import type { App } from '../../state/app.ts'
import type { MeetingVisit } from '../../state/meeting-visit.ts'
import type { HostKeyVerifier } from '../../state/host-key-verifier.ts'
import { useMediaQuery, useView } from '../common/hooks.ts'
import { Heading, Wordmark } from '../common/Page.tsx'
import { StatusNotices } from './notices/StatusNotices.tsx'
import { Chat, useChatToAll } from './Chat.tsx'
import { Controls } from './Controls.tsx'
import { HostNotices } from './notices/HostNotices.tsx'
import { InviteCard } from './InviteCard.tsx'
import { LineNotices } from '../../features/lines/LineNotices.tsx'
import { LinesSwitch } from '../../features/lines/LinesSwitch.tsx'
import { OrderNotices } from './notices/OrderNotices.tsx'
import { EndScreen, WaitingScreen } from './EndScreen.tsx'
import { Panels } from './Panels.tsx'
import { PollNotice } from '../../features/polls/PollNotice.tsx'
import { ClosingNotice } from './rooms/ClosingNotice.tsx'
import { HostKeyWarning, SecurityCode } from './SecurityCode.tsx'
import { WaitingList } from './people/WaitingList.tsx'
import { CurrentRoomNotice } from './rooms/CurrentRoomNotice.tsx'

interface Props {
  app: App
  call: MeetingVisit
  participant: Participant
  recognition: HostKeyVerifier
}

export function MeetingScreen({ app, call, participant, recognition }: Props): ReactNode {
  const view = useView(participant)
  const verdict = useView(recognition)
  const wide = useMediaQuery('(width >= 56rem)')
  const [panel, setPanel] = useState<Key>('people')
  const [chatToAll, setChatToAll] = useChatToAll(view)
  const { host } = participant
  const poll = view.polls.at(-1)
  const switchboard = view.settings?.switchboard ?? false
  if (view.ending) return <EndScreen app={app} call={call} ending={view.ending} orders={view.orders} />
  if (view.phase === 'connecting' || view.phase === 'waiting')
    return <WaitingScreen view={view} participant={participant} />
  const chat = <Chat participant={participant} view={view} toAll={chatToAll} setToAll={setChatToAll} />
  return (
    <div className="meeting">
      <header className="top-bar">
        <Wordmark />
        <SoundStatus view={view} />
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
          {switchboard && <AboutSwitchboard />}
          {wide && !switchboard && (
            <div className="card chat-card">
              <h2>Chat</h2>
              {chat}
            </div>
          )}
          {host && !switchboard && <LinesSwitch host={host} view={view} />}
        </div>
        <Panels
          participant={participant}
          view={view}
          telemetry={call.monitor!}
          chosen={panel}
          onChoose={setPanel}
          chat={!wide && !switchboard && chat}
          hostRecognised={verdict?.verdict === 'recognised'}
        />
      </main>
      {/* Notices come below all else, so that they move no control as they come and go. */}
      <div className="dock">
        <section className="pinned" aria-label="Notices">
          <HostKeyWarning host={verdict} recognition={recognition} leave={() => participant.leave()} />
          <LineNotices call={call} participant={participant} view={view} />
          <StatusNotices call={call} participant={participant} view={view} />
          <OrderNotices participant={participant} view={view} />
          {host && <HostNotices host={host} view={view} />}
          {poll && (
            <PollNotice key={poll.id} poll={poll} inView={panel === 'polls'} show={() => setPanel('polls')} />
          )}
          <ClosingNotice host={host} view={view} devices={call.devices} />
          <CurrentRoomNotice participant={participant} view={view} chatToAll={chatToAll} />
        </section>
        <Controls participant={participant} view={view} devices={call.devices} />
      </div>
    </div>
  )
}

function AboutSwitchboard(): ReactNode {
  return (
    <div className="card field">
      <h2>Switchboard</h2>
      <p className="quiet">
        There is no common room: nobody hears you until you call or answer. Everyone here sends and receives
        the same all the time, so a call hides among those who are connected. Leave this tab open.
      </p>
    </div>
  )
}

function SoundStatus({ view }: { view: MeetingView }): ReactNode {
  if (view.settings?.switchboard) {
    const ready = view.phase === 'joined' && view.lines.service
    return (
      <output className={ready ? 'chip good' : 'chip'}>
        <Lock /> {ready ? 'Your line is ready' : 'Connecting your line…'}
      </output>
    )
  }
  const live = view.phase === 'joined' && view.sound !== 'connecting' && view.sound !== 'no-key'
  const words = view.changingKeys ? 'Changing the key…' : `Sound is encrypted · ${view.settings?.level} bits`
  return (
    <output
      className={live && !view.changingKeys && view.absentKeyHolders.count === 0 ? 'chip good' : 'chip'}
    >
      <Lock /> {live ? words : 'Connecting the sound…'}
      {live && view.link.transport === 'tcp' && ' · over TCP'}
    </output>
  )
}
