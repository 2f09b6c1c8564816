import type { PollView } from '@sotto/client'
import { type ReactNode, useState } from 'react'
import { Notice } from '../../ui/common/Notice.tsx'

const NEWS: Partial<Record<PollView['stage'], string>> = {
  keys: 'A poll has begun',
  voting: 'A poll has begun',
  result: 'A poll has its result',
  failed: 'A poll has ended with no result',
}

interface Props {
  poll: PollView
  /** Whether the polls are on screen. */
  inView: boolean
  show: () => void
}

/** Calls people to the panel, once for each piece of news. */
export function PollNotice({ poll, inView, show }: Props): ReactNode {
  const news = NEWS[poll.stage]
  const [seen, setSeen] = useState<string>()
  if (inView && seen !== news) setSeen(news)
  if (!news || inView || seen === news) return null
  return (
    <Notice actions={{ 'Show the poll': show }}>
      {news}: <bdi>{poll.question.text}</bdi>
    </Notice>
  )
}
