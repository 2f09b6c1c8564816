import type { OrderView } from '@sotto/client'
import type { ReactNode } from 'react'
import type { App } from '../state/app.ts'
import { Page } from './common/index.ts'
import { Outlet } from './feature.tsx'
import { FailedOrders } from './meeting/notices/OrderNotices.tsx'

interface Props {
  app: App
  title: string
  message?: string
  retry?: string
  orders?: OrderView[]
  /** The id of the meeting that this person was in. */
  meeting?: Uint8Array
  children?: ReactNode
}

export function NotInMeetingScreen({
  app,
  title,
  message,
  retry,
  orders = [],
  meeting,
  children,
}: Props): ReactNode {
  return (
    <Page title={title}>
      {message && <p role="alert">{message}</p>}
      <FailedOrders orders={orders} />
      <div className="row">
        {retry && (
          <button className="primary" onClick={() => app.route()}>
            {retry}
          </button>
        )}
        {children}
        <button onClick={() => app.goHome()}>Back to the start</button>
      </div>
      {meeting && <Outlet name="afterMeeting" with={{ meeting }} />}
    </Page>
  )
}
