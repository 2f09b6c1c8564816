import type { MeetingView } from '@sotto/client'
import type { ReactNode } from 'react'
import { type MeetingProps, Page } from '../common/index.ts'
import { OrderNotices } from './notices/OrderNotices.tsx'

export function WaitingScreen({ view, participant }: MeetingProps): ReactNode {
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
