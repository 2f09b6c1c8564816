import { hasRooms } from '@sotto/protocol'
import { type ReactNode, use, useState } from 'react'
import { type Key, Tab, TabList, TabPanel, Tabs } from 'react-aria-components'
import type { VisitProps } from '../common/index.ts'
import { Features } from '../feature.tsx'
import { ConnectionPanel } from './connection/ConnectionPanel.tsx'
import { AwayList } from './people/AwayList.tsx'
import { Roster } from './people/Roster.tsx'
import { RoomsPanel } from './rooms/RoomsPanel.tsx'
import { ServerPanel } from './server/ServerPanel.tsx'

interface Props extends VisitProps {
  /** On a narrow screen the chat has no column of its own. */
  chat: ReactNode
  hostRecognised: boolean
  chosen: string
  onChoose: (panel: string) => void
}

/** The meeting's tabs. None is loaded on demand, since the request would tell the server who opened it. */
export function Panels({ visit, chat, hostRecognised, chosen, onChoose, ...meeting }: Props): ReactNode {
  const { participant, view } = meeting
  const { host } = participant
  const withChat = Boolean(chat)
  const withSound = !view.settings?.switchboard
  const withRooms = host && withSound && view.settings && hasRooms(view.settings.suite)
  const featurePanels = use(Features).flatMap(({ panel }) =>
    panel?.isShown({ ...meeting, visit }) ? panel : [],
  )
  const newest = view.chat.findLast(({ mine }) => !mine)?.key
  const [lastRead, setLastRead] = useState(newest)
  const selected = chosen === 'chat' && !withChat ? 'people' : chosen
  const [opened, setOpened] = useState<string[]>([])
  if (!opened.includes(selected)) setOpened([...opened, selected])

  function choose(key: Key): void {
    if (selected === 'chat') setLastRead(newest)
    onChoose(String(key))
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
        {featurePanels.map(({ id, title }) => (
          <Tab key={id} id={id}>
            {title}
          </Tab>
        ))}
        {withSound && <Tab id="connection">Connection</Tab>}
        <Tab id="server">What the server sees</Tab>
      </TabList>
      <TabPanel id="people">
        <Roster {...meeting} hostRecognised={hostRecognised} />
        {host && view.host && <AwayList host={host} view={view.host} />}
      </TabPanel>
      {withChat && (
        // It stays mounted, so that a draft survives a switch to another panel.
        <TabPanel id="chat" shouldForceMount>
          {chat}
        </TabPanel>
      )}
      {withRooms && view.host && (
        <TabPanel id="rooms">
          <RoomsPanel host={host} view={view} rooms={view.host.rooms} />
        </TabPanel>
      )}
      {featurePanels.map(({ id, Content }) => (
        <TabPanel key={id} id={id} shouldForceMount={opened.includes(id)}>
          <Content {...meeting} visit={visit} />
        </TabPanel>
      ))}
      <TabPanel id="connection">
        <ConnectionPanel {...meeting} visit={visit} />
      </TabPanel>
      <TabPanel id="server">
        <ServerPanel {...meeting} />
      </TabPanel>
    </Tabs>
  )
}
