import type { MeetingView, Participant } from '@sotto/client'
import { Mic, MicOff } from 'lucide-react'
import type { ReactNode } from 'react'
import type { AudioDevices } from '../../audio/audio-devices.ts'
import { useView } from '../common/hooks.ts'
import { PushToTalk } from './PushToTalk.tsx'

interface Props {
  participant: Participant
  view: MeetingView
  devices: AudioDevices
}

/** Its words say what a press does. Its picture shows an open microphone only while sound really goes out. */
export function MicrophoneButton({ participant, view, devices }: Props): ReactNode {
  const { choices, changed, microphone: device } = useView(devices)
  const { call } = view.lines
  const barred = whyBarred(view)
  if (barred) {
    return (
      <button className="large toggle" disabled>
        <MicOff /> {barred}
      </button>
    )
  }

  // During a call the button is the line's, so that the roster shows nothing of it.
  const microphone = call ? participant.lines : participant
  const open = (call ? !call.muted : view.microphone === 'open') && device === 'on' && !changed
  if (choices.pushToTalk) return <PushToTalk key={call?.since} microphone={microphone} muted={!open} />
  const muted = (call ?? view).muted || changed
  function toggle(): void {
    devices.accept()
    microphone.setMuted(!muted)
  }
  return (
    <button className={open ? 'large toggle' : 'large toggle warning'} onClick={toggle}>
      {open ? <Mic /> : <MicOff />} {muted ? 'Unmute' : 'Mute'}
      {call && ' the line'}
    </button>
  )
}

function whyBarred({ lines: { call }, settings, me, microphone }: MeetingView): string | undefined {
  if (call) return call.end && 'Call ended'
  if (settings?.switchboard) return 'No call'
  if (microphone === 'audience' || me?.audience) return 'Listening'
  return microphone === 'host-muted' || me?.hostMuted ? 'Muted by host' : undefined
}
