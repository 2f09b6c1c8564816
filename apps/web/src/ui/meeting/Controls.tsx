import { Hand, LogOut, PhoneOff } from 'lucide-react'
import type { ReactNode } from 'react'
import { DialogActions, DialogButton, type VisitProps } from '../common/index.ts'
import { SoundSettings } from '../sound/SoundSettings.tsx'
import { MicrophoneButton } from './MicrophoneButton.tsx'

export function Controls({ participant, view, visit }: VisitProps): ReactNode {
  const { host } = participant
  const switchboard = view.settings?.switchboard ?? false
  const muted = view.microphone === 'muted' || view.microphone === 'host-muted'
  const raised = view.me?.hand ?? false
  return (
    <footer className="controls">
      {view.talkingMuted && muted && (
        <output className="chip muted-hint">You are talking, but nobody hears you: you are muted.</output>
      )}
      <MicrophoneButton participant={participant} view={view} visit={visit} />
      {!switchboard && (
        <button
          className={raised ? 'large toggle warning' : 'large toggle'}
          onClick={() => participant.raiseHand(!raised)}
        >
          <Hand /> {raised ? 'Lower hand' : 'Raise hand'}
        </button>
      )}
      <SoundSettings devices={visit.devices} className="large" />
      <button className="large danger" onClick={() => participant.leave()}>
        <LogOut /> Leave
      </button>
      {host && (
        <DialogButton
          icon={PhoneOff}
          face="End"
          className="large danger"
          title="End the meeting for everyone?"
        >
          <DialogActions cancel="Keep talking" confirm="End for everyone" onConfirm={() => host.end()} />
        </DialogButton>
      )}
    </footer>
  )
}
