import type { MeetingView } from '@sotto/client'
import { Fingerprint } from 'lucide-react'
import type { ReactNode } from 'react'
import type { HostVerdict } from '../../state/host-key-verifier.ts'
import { DialogActions, DialogButton, Name } from '../common/index.ts'

interface Props {
  view: MeetingView
  host: HostVerdict | undefined
}

export function SecurityCode({ view, host }: Props): ReactNode {
  const code = (
    <code className="security-code" translate="no">
      {view.securityCode ?? '…'}
    </code>
  )
  return (
    <DialogButton
      face={
        <>
          <Fingerprint /> Security code {code}
        </>
      }
      className="chip security"
      title="Compare this code"
    >
      <p className="read-aloud">{code}</p>
      <p>
        Have someone read it aloud. Everyone who sees the same digits has the same leader and the same key,
        which the server does not have. If they differ, you are not in the same meeting.
      </p>
      <p className="quiet">
        It changes with the key: when someone leaves or is removed, and when another person leads.
      </p>
      {host?.verdict === 'new' && (
        <p className="quiet">
          This browser had not met the host <Name>{host.name}</Name> before. It will know their key next time.
        </p>
      )}
      <DialogActions cancel="Close" />
    </DialogButton>
  )
}
