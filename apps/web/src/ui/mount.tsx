import { t } from '@sotto/protocol'
import { type ReactNode, StrictMode } from 'react'
import { I18nProvider } from 'react-aria-components'
import { createRoot } from 'react-dom/client'
import { pageLanguage } from '../i18n/language.ts'
import type { App } from '../state/app.ts'
import { Page, useView } from './common/index.ts'
import { CurrentScreen } from './CurrentScreen.tsx'
import { Features, type UiFeature } from './feature.tsx'

/** Renders the app. Without a screen nobody can tell who hears them, so a crash closes the microphone. */
export function mount(app: App, features: readonly UiFeature[]): void {
  const screen = (
    <Features value={features}>
      <InPageLanguage app={app} />
    </Features>
  )
  draw(screen, (error) => {
    const visit = 'visit' in app.view ? app.view.visit : undefined
    visit?.closeMicrophone()
    console.error(error)
    const redraw = (): void => {
      void visit?.devices.openMicrophone()
      mount(app, features)
    }
    const inMeeting = app.view.name === 'meeting' && !app.view.participant.view.ending
    draw(<CrashScreen inMeeting={inMeeting} redraw={redraw} />)
  })
}

/** React Aria takes the direction of the arrow keys and of its menus from the locale. */
function InPageLanguage({ app }: { app: App }): ReactNode {
  return (
    <I18nProvider locale={useView(pageLanguage)}>
      <CurrentScreen app={app} />
    </I18nProvider>
  )
}

/** Each tree gets a new root element, since a crash may have left the previous one in any state. */
function draw(content: ReactNode, onUncaughtError?: (error: unknown) => void): void {
  const element = Object.assign(document.createElement('div'), { id: 'root' })
  document.getElementById('root')!.replaceWith(element)
  createRoot(element, { onUncaughtError }).render(<StrictMode>{content}</StrictMode>)
}

function CrashScreen({ inMeeting, redraw }: { inMeeting: boolean; redraw: () => void }): ReactNode {
  return (
    <Page title={t('This page stopped working')}>
      <p role="alert">
        {t('Your microphone is off.')}{' '}
        {inMeeting && t('You are still in the meeting, and will come back muted.')}
      </p>
      <div className="row">
        <button className="primary" onClick={redraw}>
          {inMeeting ? t('Back to the meeting') : t('Try again')}
        </button>
        <button onClick={() => location.reload()}>{t('Reload the page')}</button>
      </div>
    </Page>
  )
}
