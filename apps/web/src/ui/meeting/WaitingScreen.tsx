import type { MeetingView } from '@sotto/client'
import { t } from '@sotto/protocol'
import type { ReactNode } from 'react'
import { LinkedText, type MeetingProps, Page } from '../common/index.ts'
import { MeetingTitle } from '../MeetingTitle.tsx'
import { OrderNotices } from './notices/OrderNotices.tsx'
import { ClockNotice } from './notices/StatusNotices.tsx'

export function WaitingScreen({ view, participant }: MeetingProps): ReactNode {
  const waiting = view.phase === 'waiting'
  return (
    <Page title={waiting ? t('Waiting for the host to let you in') : t('Connecting…')} busy>
      <MeetingTitle {...view.details} />
      {waiting && <p className="lead">{whyWaiting(view)}</p>}
      <button onClick={() => participant.leave()}>{t('Leave')}</button>
      <div aria-live="polite">
        {view.doorMessage && (
          <div className="card field">
            <h2>{t('From the host')}</h2>
            <LinkedText text={view.doorMessage} />
          </div>
        )}
      </div>
      <ClockNotice view={view} />
      <OrderNotices participant={participant} view={view} />
    </Page>
  )
}

function whyWaiting({ early, hostAway, sound, me }: MeetingView): string {
  if (early)
    return t('The host has not opened this meeting yet. Keep this tab open, and it knocks when they do.')
  if (hostAway) return t('The host is away. You can come in when they are back.')
  if (me) return t('You are back at the door. Whoever leads now has to let you in again.')
  if (sound === 'no-key')
    return t('You were let in, but the meeting’s key has not reached you. Sotto will ask for it again.')
  return t('Nobody can hear you yet.')
}
