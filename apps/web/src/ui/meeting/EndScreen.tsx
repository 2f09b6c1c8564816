import type { Ending, OrderView } from '@sotto/client'
import type { ReactNode } from 'react'
import type { App } from '../../state/app.ts'
import { loopbackAdvice } from '../../state/browser-support.ts'
import type { MeetingVisit } from '../../state/meeting-visit.ts'
import { Field, Page, readForm } from '../common/index.ts'
import { NotInMeetingScreen } from '../NotInMeetingScreen.tsx'

const MAX_TOKEN_LENGTH = 1000
/** Endings after which trying again would change nothing. */
const FINAL: readonly Ending['reason'][] = ['wrong-link', 'old-link', 'denied', 'removed']

interface Props {
  app: App
  visit: MeetingVisit
  ending: Ending
  orders: OrderView[]
}

export function EndScreen({ app, visit, ending, orders }: Props): ReactNode {
  const { reason, message } = ending
  if (reason === 'left')
    return <NotInMeetingScreen app={app} title={message} orders={orders} retry="Rejoin" />
  if (reason === 'ended') return <NotInMeetingScreen app={app} title={message} orders={orders} />
  if (reason === 'token' && visit.hostRecord) {
    return (
      <Page title="This server needs a token">
        <p role="alert">{message}</p>
        <form className="card stack" onSubmit={(event) => app.useToken(visit, readForm(event)('token'))}>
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
