import { t } from '@sotto/protocol'
import type { ReactNode } from 'react'
import type { App } from '../state/app.ts'
import { reloadAfresh } from '../state/reload.ts'
import { Page, useView } from './common/index.ts'
import { HomeScreen } from './home/HomeScreen.tsx'
import { OpenLinkForm } from './home/OpenLinkForm.tsx'
import { LobbyScreen } from './LobbyScreen.tsx'
import { MeetingScreen } from './meeting/MeetingScreen.tsx'
import { NotInMeetingScreen } from './NotInMeetingScreen.tsx'

export function CurrentScreen({ app }: { app: App }): ReactNode {
  const screen = useView(app)
  switch (screen.name) {
    case 'home':
      return <HomeScreen app={app} />
    case 'looking':
      return <Page title={t('Looking for the meeting…')} busy />
    case 'updating':
      return <Page title={t('Loading the new version…')} busy />
    case 'outdated':
      return (
        <NotInMeetingScreen app={app} title={t('You are not in the meeting')} {...screen}>
          <button className="primary" onClick={() => void reloadAfresh()}>
            {t('Try again')}
          </button>
        </NotInMeetingScreen>
      )
    case 'duplicate':
      return (
        <NotInMeetingScreen
          app={app}
          title={t('You are in this meeting in another tab')}
          message={t(
            'Only one tab can have your place. If you use this one, the other leaves, and you come in muted.',
          )}
        >
          <button className="primary" onClick={() => app.resume(screen.invite, screen.saved, true)}>
            {t('Use this tab instead')}
          </button>
        </NotInMeetingScreen>
      )
    case 'unsupported':
      return (
        <Page title={t('Sotto cannot run here')}>
          <div role="alert" className="stack">
            {screen.message.split('\n').map((paragraph) => (
              <p key={paragraph}>{paragraph}</p>
            ))}
          </div>
        </Page>
      )
    case 'bad-link':
      return (
        <Page title={t('This link does not work')}>
          <p role="alert">{screen.message}</p>
          <OpenLinkForm app={app} label={t('Paste the whole link')} />
        </Page>
      )
    case 'unavailable':
      return (
        <NotInMeetingScreen
          app={app}
          title={t('Nothing to join')}
          message={screen.message}
          retry={t('Try again')}
        >
          {screen.retries && <p className="quiet">{t('Sotto keeps trying by itself.')}</p>}
        </NotInMeetingScreen>
      )
    case 'ended':
      return (
        <NotInMeetingScreen
          app={app}
          title={t('Nothing to join')}
          message={screen.message}
          meeting={screen.invite.meeting}
          details={screen.invite}
        >
          <button onClick={() => app.waitFor(screen.invite)}>{t('Wait for the next time')}</button>
        </NotInMeetingScreen>
      )
    case 'lobby':
      return <LobbyScreen app={app} {...screen} />
    case 'meeting':
      return <MeetingScreen app={app} {...screen} />
  }
}
