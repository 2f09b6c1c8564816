// What someone sees before they are in the meeting, and after.
import type { Ending, MeetingView, OrderView, Participant } from '@sotto/client'
import type { ReactNode } from 'react'
import type { App } from '../../state/app.ts'
import type { MeetingVisit } from '../../state/meeting-visit.ts'
import { loopbackAdvice } from '../../state/browser-support.ts'
import { Field, readForm } from '../common/Field.tsx'
import { Page } from '../common/Page.tsx'
import { NotInMeetingScreen } from '../NotInMeetingScreen.tsx'
import { OrderNotices } from './notices/OrderNotices.tsx'

const MAX_TOKEN_LENGTH = 1000
/** Trying again would change nothing. */
const FINAL: readonly Ending['reason'][] = ['wrong-link', 'old-link', 'denied', 'removed']

export function WaitingScreen({
  view,
  participant,
}: {
  view: MeetingView
  participant: Participant
}): ReactNode {
  const waiting = view.phase === 'waiting'
  return (
    <Page title={waiting ? 'Waiting for the host to let you in' : 'Connecting…'} busy>
      {waiting && <p className="lead">{whyWaiting(view)}</p>}
      <button onClick={() => participant.leave()}>Leave</button>
      <OrderNotices participant={participant} view={view} />
    </Page>
  )
}

function whyWaiting({ early, hostAway, sound }: MeetingView): string {
  if (early)
    return 'The host has not opened this meeting yet. Keep this tab open, and it knocks when they do.'
  if (hostAway) return 'The host is away. You can come in when they are back.'
  if (sound === 'no-key')
    return 'You were let in, but the meeting’s key has not reached you. Sotto will ask for it again.'
  return 'Nobody can hear you yet.'
}

interface OverProps {
  app: App
  call: MeetingVisit
  ending: Ending
  orders: OrderView[]
}

export function EndScreen({ app, call, ending, orders }: OverProps): ReactNode {
  const { reason, message } = ending
  if (reason === 'left')
    return <NotInMeetingScreen app={app} title={message} orders={orders} retry="Rejoin" />
  if (reason === 'ended') return <NotInMeetingScreen app={app} title={message} orders={orders} />
  if (reason === 'token' && call.hostRecord) {
    return (
      <Page title="This server needs a token">
        <p role="alert">{message}</p>
        <form className="card stack" onSubmit={(event) => app.useToken(call, readForm(event)('token'))}>
          <Field
            label="Token"
            name="token"
            type="password"
            autoComplete="off"
            maxLength={MAX_TOKEN_LENGTH}
            required
          />
          <p className="quiet">This browser keeps it for your next meetings. Guests do not need it.</p>
          <button className="primary large">Open the meeting</button>
        </form>
        <button onClick={() => app.goHome()}>Back to the start</button>
      </Page>
    )
  }
  return (
    <NotInMeetingScreen
      app={app}
      title="You are not in the meeting"
      message={(reason === 'media-failed' && loopbackAdvice()) || message}
      orders={orders}
      retry={FINAL.includes(reason) ? undefined : 'Try again'}
    />
  )
}
