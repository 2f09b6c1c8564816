import type { Ending } from '@sotto/client'
import type { ReactNode } from 'react'
import type { App } from '../../state/app.ts'
import { Field, Page, readForm, type VisitProps } from '../common/index.ts'
import { NotInMeetingScreen } from '../NotInMeetingScreen.tsx'

const MAX_TOKEN_LENGTH = 1000
/** Endings after which trying again would change nothing. */
const FINAL: readonly Ending['reason'][] = ['wrong-link', 'old-link', 'denied', 'removed']

export function EndScreen({ app, visit, view }: { app: App } & Omit<VisitProps, 'participant'>): ReactNode {
  const { reason, message } = view.ending!
  const common = { app, orders: view.orders, meeting: visit.invite.meeting }
  if (reason === 'left') return <NotInMeetingScreen {...common} title={message} retry="Rejoin" />
  if (reason === 'ended') return <NotInMeetingScreen {...common} title={message} />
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
      {...common}
      title="You are not in the meeting"
      message={message}
      retry={FINAL.includes(reason) ? undefined : 'Try again'}
    />
  )
}
