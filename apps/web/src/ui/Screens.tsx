import type { ReactNode } from 'react'
import type { App } from '../state/app.ts'
import { reloadAfresh } from '../state/reload.ts'
import { Home } from './home/Home.tsx'
import { useView } from './hooks.ts'
import { LinkForm } from './LinkForm.tsx'
import { Lobby } from './Lobby.tsx'
import { Meeting } from './meeting/Meeting.tsx'
import { Page } from './Page.tsx'
import { Stopped } from './Stopped.tsx'

export function Screens({ app }: { app: App }): ReactNode {
  const screen = useView(app)
  switch (screen.name) {
    case 'home':
      return <Home app={app} />
    case 'looking':
      return <Page title="Looking for the meeting…" busy />
    case 'updating':
      return <Page title="Loading the new version…" busy />
    case 'outdated':
      return (
        <Stopped app={app} title="You are not in the meeting" message={screen.message} orders={screen.orders}>
          <button className="primary" onClick={() => void reloadAfresh()}>
            Try again
          </button>
        </Stopped>
      )
    case 'duplicate':
      return (
        <Stopped
          app={app}
          title="You are in this meeting in another tab"
          message="Only one tab can have your place. If you use this one, the other leaves, and you come in muted."
        >
          <button className="primary" onClick={() => app.takeSeat(screen.invite, screen.visit, true)}>
            Use this tab instead
          </button>
        </Stopped>
      )
    case 'unsupported':
      return (
        <Page title="Sotto cannot run here">
          <div role="alert" className="stack">
            {screen.message.split('\n').map((paragraph) => (
              <p key={paragraph}>{paragraph}</p>
            ))}
          </div>
        </Page>
      )
    case 'bad-link':
      return (
        <Page title="This link does not work">
          <p role="alert">{screen.message}</p>
          <LinkForm app={app} label="Paste the whole link" />
        </Page>
      )
    case 'unavailable':
      return <Stopped app={app} title="Nothing to join" message={screen.message} retry="Try again" />
    case 'ended':
      return (
        <Stopped app={app} title="Nothing to join" message={screen.message}>
          <button onClick={() => app.waitFor(screen.invite)}>Wait for the next time</button>
        </Stopped>
      )
    case 'lobby':
      return <Lobby app={app} call={screen.call} checkup={screen.checkup} />
    case 'meeting':
      return (
        <Meeting
          app={app}
          call={screen.call}
          participant={screen.participant}
          recognition={screen.recognition}
        />
      )
  }
}
