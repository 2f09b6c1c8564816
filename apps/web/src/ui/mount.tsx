import { type ReactNode, StrictMode } from 'react'
import { createRoot } from 'react-dom/client'
import type { App } from '../state/app.ts'
import { Page } from './common/index.ts'
import { CurrentScreen } from './CurrentScreen.tsx'
import { Features, type UiFeature } from './feature.tsx'

/** Renders the app. Without a screen nobody can tell who hears them, so a crash closes the microphone. */
export function mount(app: App, features: readonly UiFeature[]): void {
  const screen = (
    <Features value={features}>
      <CurrentScreen app={app} />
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

/** Each tree gets a new root element, since a crash may have left the previous one in any state. */
function draw(content: ReactNode, onUncaughtError?: (error: unknown) => void): void {
  const element = Object.assign(document.createElement('div'), { id: 'root' })
  document.getElementById('root')!.replaceWith(element)
  createRoot(element, { onUncaughtError }).render(<StrictMode>{content}</StrictMode>)
}

function CrashScreen({ inMeeting, redraw }: { inMeeting: boolean; redraw: () => void }): ReactNode {
  return (
    <Page title="This page stopped working">
      <p role="alert">
        Your microphone is off.{inMeeting && ' You are still in the meeting, and will come back muted.'}
      </p>
      <div className="row">
        <button className="primary" onClick={redraw}>
          {inMeeting ? 'Back to the meeting' : 'Try again'}
        </button>
        <button onClick={() => location.reload()}>Reload the page</button>
      </div>
    </Page>
  )
}
