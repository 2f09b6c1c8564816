import type { PollView } from '@sotto/client'
import { type ReactNode, useState } from 'react'
import { Notice } from '../../ui/common/index.ts'
import type { Outlets } from '../../ui/feature.tsx'
import { PANEL_ID } from './PollsPanel.tsx'

const NEWS: Partial<Record<PollView['stage'], string>> = {
  keys: 'A poll has begun',
  voting: 'A poll has begun',
  result: 'A poll has its result',
  failed: 'A poll has ended with no result',
}

/** Points people to the polls panel, once for each piece of news about the latest poll. */
export function PollNotice({ view, openPanel, showPanel }: Outlets['notices']): ReactNode {
  const poll = view.polls.at(-1)
  const news = poll && NEWS[poll.stage]
  const newsId = `${poll?.id} ${news}`
  const [seenId, setSeenId] = useState<string>()
  if (openPanel === PANEL_ID && seenId !== newsId) setSeenId(newsId)
  if (!news || seenId === newsId) return null
  return (
    <Notice actions={{ 'Show the poll': () => showPanel(PANEL_ID) }}>
      {news}: <bdi>{poll.question.text}</bdi>
    </Notice>
  )
}
