import { t } from '@sotto/protocol'
import { type ReactNode, useEffect, useRef, useState } from 'react'
import { createPortal } from 'react-dom'
import { formatNames, Notice, type VisitProps } from '../../common/index.ts'
import { newsBetween } from './news.ts'

const CHIME_GAP_MS = 10_000
/** A screen reader that named every change of speaker would drown them out. */
const SPEAKER_GAP_MS = 8000
const OWN_NEWS_MS = 15_000
const LINES_KEPT = 8

/** Tells a screen reader what has changed, shows what concerns this person, and chimes for a knock. */
export function Announcer({
  view,
  visit: { devices },
  chatIsShown,
}: VisitProps & { chatIsShown: boolean }): ReactNode {
  const log = useRef<HTMLDivElement>(null)
  const last = useRef({ view, chimedAt: -Infinity, speaker: { names: '', at: -Infinity } })
  const [own, setOwn] = useState<{ text: string }>()

  useEffect(() => {
    const [before, at] = [last.current, performance.now()]
    if (before.view === view) return
    const news = newsBetween(before.view, view, chatIsShown)
    before.view = view
    const names = formatNames(view.people.filter(({ speaking, me }) => speaking && !me))
    if (names && names !== before.speaker.names && at - before.speaker.at > SPEAKER_GAP_MS) {
      before.speaker = { names, at }
      news.spoken.push(`${t('Speaking:')} ${names}`)
    }
    if (news.chimes && at - before.chimedAt > CHIME_GAP_MS) {
      before.chimedAt = at
      devices.testSpeaker()
    }
    // oxlint-disable-next-line react/set-state-in-effect -- It comes from comparing two views.
    if (news.own) setOwn({ text: news.own })
    for (const text of news.spoken)
      log.current!.append(Object.assign(document.createElement('p'), { textContent: text }))
    while (log.current!.childElementCount > LINES_KEPT) log.current!.firstElementChild!.remove()
  }, [view, devices, chatIsShown])

  useEffect(() => {
    const timer = own && setTimeout(() => setOwn(undefined), OWN_NEWS_MS)
    return () => clearTimeout(timer)
  }, [own])

  return (
    <>
      {own && <Notice>{own.text}</Notice>}
      {createPortal(<div ref={log} className="unseen announcements" aria-live="polite" />, document.body)}
    </>
  )
}
