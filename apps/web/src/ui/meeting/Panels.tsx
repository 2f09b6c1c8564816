import type { MeetingView, Participant } from '@sotto/client'
import { hasRooms } from '@sotto/protocol'
import { type ReactNode, useState } from 'react'
import { type Key, Tab, TabList, TabPanel, Tabs } from 'react-aria-components'
import type { ConnectionMonitor } from '../../state/connection-monitor.ts'
import { AwayList } from './people/AwayList.tsx'
import { ConnectionPanel } from './connection/ConnectionPanel.tsx'
import { PollsPanel } from '../../features/polls/PollsPanel.tsx'
import { RoomsPanel } from './rooms/RoomsPanel.tsx'
import { Roster } from './people/Roster.tsx'
import { ServerPanel } from './server/ServerPanel.tsx'

interface Props {
  telemetry: ConnectionMonitor
  participant: Participant
  view: MeetingView
  /** On a narrow screen the chat has no column of its own. */
  chat: ReactNode
  hostRecognised: boolean
  chosen: Key
  onChoose: (panel: Key) => void
}

/** No panel is loaded on demand: the request would tell the server who has opened it. */
export function Panels({
  participant,
  view,
  telemetry,
  chat,
  hostRecognised,
  chosen,
  onChoose,
}: Props): ReactNode {
  const { host } = participant
  const withChat = Boolean(chat)
  const withSound = !view.settings?.switchboard
  const withRooms = host && withSound && view.settings && hasRooms(view.settings.suite)
  const withPolls = (host && withSound) || view.polls.length > 0
  const newest = view.chat.findLast(({ mine }) => !mine)?.key
  const [lastRead, setLastRead] = useState(newest)
  const selected = chosen === 'chat' && !withChat ? 'people' : chosen
  const [visitedPolls, setVisitedPolls] = useState(false)
  if (selected === 'polls' && !visitedPolls) setVisitedPolls(true)

  function choose(key: Key): void {
    if (selected === 'chat') setLastRead(newest)
    onChoose(key)
  }

  return (
    <Tabs className="card panels" selectedKey={selected} onSelectionChange={choose}>
      <TabList aria-label="Panels">
        <Tab id="people">
          People <span className="count">{view.people.length}</span>
        </Tab>
        {withChat && (
          <Tab id="chat">
            Chat {selected !== 'chat' && newest !== lastRead && <span className="tag">new</span>}
          </Tab>
        )}
        {withRooms && <Tab id="rooms">Rooms</Tab>}
        {withPolls && <Tab id="polls">Polls</Tab>}
        {withSound && <Tab id="connection">Connection</Tab>}
        <Tab id="server">What the server sees</Tab>
      </TabList>
      <TabPanel id="people">
        <Roster participant={participant} view={view} hostRecognised={hostRecognised} />
        {host && view.host && <AwayList host={host} view={view.host} />}
      </TabPanel>
      {withChat && (
        // It stays mounted, so that a draft outlasts a look at another panel.
        <TabPanel id="chat" shouldForceMount>
          {chat}
        </TabPanel>
      )}
      {withRooms && view.host && (
        <TabPanel id="rooms">
          <RoomsPanel host={host} view={view} rooms={view.host.rooms} />
        </TabPanel>
      )}
      {withPolls && (
        // It stays mounted too, since a roll with weights takes a while to fill in.
        <TabPanel id="polls" shouldForceMount={visitedPolls}>
          <PollsPanel participant={participant} view={view} />
        </TabPanel>
      )}
      <TabPanel id="connection">
        <ConnectionPanel telemetry={telemetry} link={view.link} />
      </TabPanel>
      <TabPanel id="server">
        <ServerPanel participant={participant} view={view} />
      </TabPanel>
    </Tabs>
  )
}
