// What someone sees before they are in the meeting, and after.
import type { Ending, MeetingView, OrderView, Participant } from '@sotto/client'
import type { ReactNode } from 'react'
import type { App } from '../../state/app.ts'
import type { Call } from '../../state/call.ts'
import { loopbackAdvice } from '../../state/support.ts'
import { Field, submitted } from '../Field.tsx'
import { Page } from '../Page.tsx'
import { Stopped } from '../Stopped.tsx'
import { OrderNotices } from './OrderNotices.tsx'

const MAX_TOKEN_LENGTH = 1000
/** Trying again would change nothing. */
const FINAL: readonly Ending['reason'][] = ['wrong-link', 'old-link', 'denied', 'removed']

export function Waiting({ view, participant }: { view: MeetingView; participant: Participant }): ReactNode {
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
  call: Call
  ending: Ending
  orders: OrderView[]
}

export function Over({ app, call, ending, orders }: OverProps): ReactNode {
  const { reason, message } = ending
  if (reason === 'left') return <Stopped app={app} title={message} orders={orders} retry="Rejoin" />
  if (reason === 'ended') return <Stopped app={app} title={message} orders={orders} />
  if (reason === 'token' && call.record) {
    return (
      <Page title="This server needs a token">
        <p role="alert">{message}</p>
        <form className="card stack" onSubmit={(event) => app.useToken(call, submitted(event)('token'))}>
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
    <Stopped
      app={app}
      title="You are not in the meeting"
      message={(reason === 'media-failed' && loopbackAdvice()) || message}
      orders={orders}
      retry={FINAL.includes(reason) ? undefined : 'Try again'}
    />
  )
}
