import { hasRooms, t } from '@sotto/protocol'
import { type ReactNode, use, useEffect, useState } from 'react'
import { formatNumber, type TabEntry, TabSet, type VisitProps } from '../common/index.ts'
import { Features } from '../feature.tsx'
import { Chat } from './chat/Chat.tsx'
import type { RecipientChoice } from './chat/recipient.ts'
import { ConnectionPanel } from './connection/ConnectionPanel.tsx'
import { AwayList } from './people/AwayList.tsx'
import { Roster } from './people/Roster.tsx'
import { RoomsPanel } from './rooms/RoomsPanel.tsx'
import { ServerPanel } from './server/ServerPanel.tsx'

/** On a narrow screen, the tab that closes the sheet. */
export const STAGE = 'stage'

interface Props extends VisitProps {
  wide: boolean
  chat: RecipientChoice
  writeTo: (member: number) => void
  hostRecognised: boolean
  chosen: string
  onChoose: (panel: string) => void
}

/** The side panel, or a phone's sheet. No tab is loaded on demand, since the request would tell the server who opened it. */
export function Panels({
  wide,
  chat,
  writeTo,
  hostRecognised,
  chosen,
  onChoose,
  ...meeting
}: Props): ReactNode {
  const { participant, view } = meeting
  const { host, chair } = participant
  const withSound = !view.settings?.switchboard
  const withRooms = withSound && view.settings && hasRooms(view.settings.suite)
  const featurePanels = use(Features).flatMap(({ panel }) => (panel?.isShown(meeting) ? panel : []))
  const [opened, setOpened] = useState<string[]>([])
  if (!opened.includes(chosen)) setOpened([...opened, chosen])
  const unread = useUnread(view.chat, chosen === 'chat')
  // These are opened from the top bar, so the focus must follow. Their tab exists a frame later.
  useEffect(() => {
    if (chosen !== 'connection' && chosen !== 'server') return undefined
    const frame = requestAnimationFrame(() =>
      document.querySelector<HTMLElement>(`.panels [role=tab][data-key=${chosen}]`)?.focus(),
    )
    return () => cancelAnimationFrame(frame)
  }, [chosen])

  const entries: (TabEntry | false | undefined)[] = [
    !wide && {
      id: STAGE,
      title: <Title text={t('Meeting')} news={view.chair?.waitingCount} />,
      content: null,
    },
    {
      id: 'people',
      title: (
        <>
          {t('People')} <span className="count">{formatNumber(view.people.length)}</span>
        </>
      ),
      content: (
        <>
          <Roster participant={participant} view={view} hostRecognised={hostRecognised} writeTo={writeTo} />
          {host && view.host && <AwayList host={host} view={view.host} />}
        </>
      ),
    },
    withSound && {
      id: 'chat',
      title: <Title text={t('Chat')} news={unread} />,
      content: <Chat {...meeting} {...chat} />,
      staysMounted: opened.includes('chat'),
    },
    withRooms &&
      chair && {
        id: 'rooms',
        title: <Title text={t('Rooms')} news={view.people.filter(({ help }) => help).length} />,
        content: view.chair && <RoomsPanel participant={participant} view={view} />,
      },
    ...featurePanels.map(({ id, title, news, Content }) => ({
      id,
      title: <Title text={t(title)} news={news?.(meeting)} />,
      content: <Content {...meeting} />,
      staysMounted: opened.includes(id),
    })),
    // These two are opened from the encryption's mark, and have a tab only while they are open.
    chosen === 'connection' && {
      id: chosen,
      title: t('Connection'),
      content: <ConnectionPanel {...meeting} />,
    },
    chosen === 'server' && {
      id: chosen,
      title: t('What the server sees'),
      content: <ServerPanel {...meeting} />,
    },
  ]
  const tabs = entries.filter((tab) => !!tab)
  const selected = tabs.some(({ id }) => id === chosen) ? chosen : 'people'
  return (
    <TabSet
      label={t('Panels')}
      className="card tabs panels"
      selected={selected}
      onSelect={onChoose}
      tabs={tabs}
    />
  )
}

function Title({ text, news = 0 }: { text: string; news?: number }): ReactNode {
  return (
    <>
      {text}
      {news > 0 && (
        <span className="badge">
          <span aria-hidden>{formatNumber(news)}</span>
          <span className="unseen">{t('{count, plural, one {# new} other {# new}}', { count: news })}</span>
        </span>
      )}
    </>
  )
}

/** How many messages from others have come since the chat was last in view. */
function useUnread(chat: VisitProps['view']['chat'], isShown: boolean): number {
  const received = chat.filter(({ mine }) => !mine)
  const newest = received.at(-1)?.key
  const [lastRead, setLastRead] = useState(newest)
  if (isShown && lastRead !== newest) setLastRead(newest)
  return received.length - 1 - received.findIndex(({ key }) => key === lastRead)
}
