import { t } from '@sotto/protocol'
import { type ReactNode, useCallback, useState, useSyncExternalStore } from 'react'
import { Dialog, DialogActions, type ScreenProps, useView } from '../common/index.ts'
import { useChatRecipient } from './chat/recipient.ts'
import { Controls } from './Controls.tsx'
import { EndScreen } from './EndScreen.tsx'
import { Notices } from './notices/Notices.tsx'
import { Panels, STAGE } from './Panels.tsx'
import { Stage } from './stage/Stage.tsx'
import { TopBar } from './TopBar.tsx'
import { WaitingScreen } from './WaitingScreen.tsx'

const WIDE = matchMedia('(min-width: 56rem)')

function watchWidth(listener: () => void): () => void {
  WIDE.addEventListener('change', listener)
  return () => WIDE.removeEventListener('change', listener)
}

export function MeetingScreen(props: ScreenProps<'meeting'>): ReactNode {
  const { app, visit, participant } = props
  const view = useView(participant)
  const asksToLeave = useView(app.backGuard)
  if (view.ending) return <EndScreen app={app} visit={visit} participant={participant} view={view} />
  const isOutside = view.phase === 'connecting' || view.phase === 'waiting'
  return (
    <>
      {isOutside ? <WaitingScreen participant={participant} view={view} /> : <Meeting {...props} />}
      {asksToLeave && (
        <Dialog title={t('Leave the meeting?')} onClose={() => app.backGuard.stay()}>
          <DialogActions
            cancel={t('Stay')}
            confirm={t('Leave the meeting')}
            onConfirm={() => app.leaveAndGoOn()}
          />
        </Dialog>
      )}
    </>
  )
}

/** The same elements serve every width, so that turning a tablet loses nothing. */
function Meeting({ visit, participant, hostVerifier }: ScreenProps<'meeting'>): ReactNode {
  const view = useView(participant)
  const verdict = useView(hostVerifier)
  const wide = useSyncExternalStore(watchWidth, () => WIDE.matches)
  const [chosen, showPanel] = useState(view.settings?.switchboard && !view.chair ? 'people' : STAGE)
  const panel = wide && chosen === STAGE ? 'people' : chosen
  const [recipient, setRecipient] = useChatRecipient(view)
  const writeTo = useCallback(
    (member: number) => {
      setRecipient({ member })
      showPanel('chat')
    },
    [setRecipient],
  )
  const meeting = { participant, view, visit }
  return (
    <div className={wide || panel === STAGE ? 'meeting' : 'meeting with-sheet'}>
      <TopBar {...meeting} verdict={verdict} showPanel={showPanel} />
      <main>
        <div className="stage-column">
          <Stage {...meeting} />
          <Notices
            {...meeting}
            hostVerifier={hostVerifier}
            chatToAll={recipient === 'all'}
            openPanel={panel}
            showPanel={showPanel}
          />
        </div>
        <Panels
          {...meeting}
          wide={wide}
          chosen={panel}
          onChoose={showPanel}
          chat={{ recipient, setRecipient }}
          writeTo={writeTo}
          hostRecognised={verdict?.verdict === 'recognised'}
        />
      </main>
      <Controls {...meeting} />
    </div>
  )
}
