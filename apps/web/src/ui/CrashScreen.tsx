import type { ReactNode } from 'react'
import { Page } from './common/index.ts'

export function CrashScreen({ inMeeting, redraw }: { inMeeting: boolean; redraw: () => void }): ReactNode {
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
