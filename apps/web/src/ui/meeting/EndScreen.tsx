import type { Ending } from '@sotto/client'
import { t } from '@sotto/protocol'
import type { ReactNode } from 'react'
import type { App } from '../../state/app.ts'
import { Field, Page, readForm, type VisitProps } from '../common/index.ts'
import { NotInMeetingScreen } from '../NotInMeetingScreen.tsx'

/** Endings after which trying again would change nothing. */
const FINAL: readonly Ending['reason'][] = ['wrong-link', 'old-link', 'denied', 'removed']

export function EndScreen({ app, visit, participant, view }: { app: App } & VisitProps): ReactNode {
  const { reason, message } = view.ending!
  const common = { app, orders: view.orders, meeting: visit.invite.meeting, journal: participant.journal }
  if (reason === 'left') return <NotInMeetingScreen {...common} title={message} retry={t('Rejoin')} />
  if (reason === 'ended') return <NotInMeetingScreen {...common} title={message} />
  if (reason === 'token' && visit.hostRecord) {
    return (
      <Page title={t('This server needs a token')}>
        <p role="alert">
          {visit.triedToken ? t('The server did not accept that token. Check it, and try again.') : message}
        </p>
        <form className="card stack" onSubmit={(event) => app.useToken(visit, readForm(event)('token'))}>
          <Field label={t('Token')} name="token" type="password" autoComplete="off" required />
          <p className="quiet">{t('This browser keeps it for your next meetings. Guests do not need it.')}</p>
          <button className="primary large">{t('Open the meeting')}</button>
        </form>
        <button onClick={() => app.goHome()}>{t('Back to the start')}</button>
      </Page>
    )
  }
  return (
    <NotInMeetingScreen
      {...common}
      title={t('You are not in the meeting')}
      message={message}
      retry={FINAL.includes(reason) ? undefined : t('Try again')}
    />
  )
}
