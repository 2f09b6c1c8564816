import type { Journal, OrderView } from '@sotto/client'
import { type MeetingDetails, t } from '@sotto/protocol'
import type { ReactNode } from 'react'
import type { App } from '../state/app.ts'
import { Page } from './common/index.ts'
import { Outlet } from './feature.tsx'
import { FailedOrders } from './meeting/notices/OrderNotices.tsx'
import { MeetingTitle } from './MeetingTitle.tsx'
import { MinutesButtons } from './MinutesButtons.tsx'

interface Props {
  app: App
  title: string
  message?: string
  retry?: string
  orders?: OrderView[]
  /** The id of the meeting that this person was in. */
  meeting?: Uint8Array
  details?: MeetingDetails
  journal?: Journal
  children?: ReactNode
}

export function NotInMeetingScreen({
  app,
  title,
  message,
  retry,
  orders = [],
  meeting,
  details,
  journal,
  children,
}: Props): ReactNode {
  return (
    <Page title={title}>
      <MeetingTitle {...details} />
      {message && <p role="alert">{message}</p>}
      <FailedOrders orders={orders} />
      <div className="row">
        {retry && (
          <button className="primary" onClick={() => app.route()}>
            {retry}
          </button>
        )}
        {children}
        <button onClick={() => app.goHome()}>{t('Back to the start')}</button>
      </div>
      {meeting && journal && <MinutesButtons journal={journal} meeting={meeting} />}
      {meeting && <Outlet name="afterMeeting" with={{ meeting }} />}
    </Page>
  )
}
