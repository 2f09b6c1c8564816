import type { MeetingView, Participant } from '@sotto/client'
import { Hand, LogOut, Mic, MicOff, PhoneOff } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Devices } from '../../audio/devices.ts'
import { Choices, DialogButton } from '../Dialog.tsx'
import { useView } from '../hooks.ts'
import { SoundSettings } from '../sound/SoundSettings.tsx'
import { PushToTalk } from './PushToTalk.tsx'

interface Props {
  participant: Participant
  view: MeetingView
  devices: Devices
}

export function Controls({ participant, view, devices }: Props): ReactNode {
  const { pushToTalk } = useView(devices).choices
  const { host } = participant
  const { muted } = view
  const raised = view.me?.hand ?? false
  return (
    <footer className="controls">
      {view.talkingMuted && !view.me?.audience && (
        <output className="chip muted-hint">You are talking, but nobody hears you: you are muted.</output>
      )}
      {view.me?.audience ? null : pushToTalk ? (
        <PushToTalk participant={participant} muted={muted} />
      ) : (
        <button className={muted ? 'large warning' : 'large'} onClick={() => participant.setMuted(!muted)}>
          {muted ? <MicOff /> : <Mic />} {muted ? 'Unmute' : 'Mute'}
        </button>
      )}
      <button className={raised ? 'large warning' : 'large'} onClick={() => participant.raiseHand(!raised)}>
        <Hand /> {raised ? 'Lower hand' : 'Raise hand'}
      </button>
      <SoundSettings devices={devices} className="large" />
      <button className="large danger" onClick={() => participant.leave()}>
        <LogOut /> Leave
      </button>
      {host && (
        <DialogButton
          face={
            <>
              <PhoneOff /> End
            </>
          }
          className="large danger"
          title="End the meeting for everyone?"
        >
          <Choices cancel="Keep talking" confirm="End for everyone" onConfirm={() => host.end()} />
        </DialogButton>
      )}
    </footer>
  )
}
