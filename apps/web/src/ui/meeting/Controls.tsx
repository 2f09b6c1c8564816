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
  const {
    choices: { pushToTalk },
    changed,
  } = useView(devices)
  const { host } = participant
  const { call } = view.lines
  const switchboard = view.settings?.switchboard ?? false
  // During a call the button is the line's, so that the roster shows nothing of it.
  const [microphone, muted] = call
    ? [participant.lines, call.muted || changed]
    : [participant, view.muted || changed]
  const unheard = call ? call.end !== undefined : switchboard || view.me?.audience
  const raised = view.me?.hand ?? false
  return (
    <footer className="controls">
      {view.talkingMuted && !view.me?.audience && (
        <output className="chip muted-hint">You are talking, but nobody hears you: you are muted.</output>
      )}
      {unheard ? null : pushToTalk ? (
        <PushToTalk key={call?.since} microphone={microphone} muted={muted} />
      ) : (
        <button
          className={muted ? 'large toggle warning' : 'large toggle'}
          onClick={() => (muted && devices.accept(), microphone.setMuted(!muted))}
        >
          {muted ? <MicOff /> : <Mic />} {muted ? 'Unmute' : 'Mute'}
          {call && ' the line'}
        </button>
      )}
      {!switchboard && (
        <button
          className={raised ? 'large toggle warning' : 'large toggle'}
          onClick={() => participant.raiseHand(!raised)}
        >
          <Hand /> {raised ? 'Lower hand' : 'Raise hand'}
        </button>
      )}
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
