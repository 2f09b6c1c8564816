import { explainVerdict, OUTCOMES, type PollView } from '@sotto/client'
import { t } from '@sotto/protocol'
import { type ReactNode, useState } from 'react'
import { formatNumber, Notice } from '../../ui/common/index.ts'
import type { Outlets } from '../../ui/feature.tsx'
import { decidedOf, isForScripts, isOpen, isTeller } from './poll-facts.ts'
import { PANEL_ID } from './PollsPanel.tsx'

function newsOf(poll: PollView): { text: string; grave?: boolean } | undefined {
  if (isForScripts(poll)) return undefined
  if (poll.failure?.reason === 'objection')
    return { text: t('A poll was stopped, because it had a false key'), grave: true }
  if (poll.failure) return { text: t('A poll has ended with no result') }
  if (poll.stage === 'result') return { text: t('A poll has its result') }
  if (poll.namesake) return { text: t('Someone else is a teller under your name'), grave: true }
  if (!isOpen(poll)) return undefined
  if (poll.showOfHands) return { text: t('A show of hands has begun') }
  return { text: isTeller(poll) ? t('A poll has begun, with you as a teller') : t('A poll has begun') }
}

/** Points people to the polls panel, once for each piece of news about the latest poll. */
export function PollNotice({ view, openPanel, showPanel }: Outlets['notices']): ReactNode {
  const poll = view.polls.at(-1)
  const news = poll && newsOf(poll)
  const newsId = `${poll?.id} ${news?.text}`
  const [seenId, setSeenId] = useState<string>()
  if (openPanel === PANEL_ID && seenId !== newsId) setSeenId(newsId)
  const outcome = poll?.verdict?.outcome
  const result =
    poll?.verdict && `${outcome ? t(OUTCOMES[outcome]) : ''} ${explainVerdict(decidedOf(poll), formatNumber)}`
  return (
    <>
      <output className="unseen">{result}</output>
      {news && seenId !== newsId && (
        <Notice grave={news.grave} actions={{ [t('Show the poll')]: () => showPanel(PANEL_ID) }}>
          {news.text}: <bdi>{poll.question.text}</bdi>
        </Notice>
      )}
    </>
  )
}
