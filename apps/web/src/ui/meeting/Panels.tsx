import { hasRooms } from '@sotto/protocol'
import { type ReactNode, use, useState } from 'react'
import { type TabEntry, TabSet, type VisitProps } from '../common/index.ts'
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
  if (selected === 'chat' && lastRead !== newest) setLastRead(newest)

  const tabs: (TabEntry | false | undefined)[] = [
    {
      id: 'people',
      title: (
        <>
          People <span className="count">{view.people.length}</span>
        </>
      ),
      content: (
        <>
          <Roster {...meeting} hostRecognised={hostRecognised} />
          {host && view.host && <AwayList host={host} view={view.host} />}
        </>
      ),
    },
    withChat && {
      id: 'chat',
      title: <>Chat {newest !== lastRead && <span className="tag">new</span>}</>,
      content: chat,
      // A draft survives a switch to another panel.
      staysMounted: true,
    },
    withRooms && {
      id: 'rooms',
      title: 'Rooms',
      content: view.host && <RoomsPanel host={host} view={view} rooms={view.host.rooms} />,
    },
    ...featurePanels.map(({ id, title, Content }) => ({
      id,
      title,
      content: <Content {...meeting} visit={visit} />,
      staysMounted: opened.includes(id),
    })),
    withSound && {
      id: 'connection',
      title: 'Connection',
      content: <ConnectionPanel {...meeting} visit={visit} />,
    },
    { id: 'server', title: 'What the server sees', content: <ServerPanel {...meeting} /> },
  ]
  return (
    <TabSet
      label="Panels"
      className="card panels"
      selected={selected}
      onSelect={onChoose}
      tabs={tabs.filter((tab) => !!tab)}
    />
  )
}
