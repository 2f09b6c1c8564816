import type { MeetingView } from '@sotto/client'
import { t } from '@sotto/protocol'
import { Mic, MicOff } from 'lucide-react'
import type { ReactNode } from 'react'
import { useView, type VisitProps } from '../common/index.ts'
import { PushToTalk } from './PushToTalk.tsx'

/** Its label says what a press does. Its icon shows an open microphone only while sound is really sent. */
export function MicrophoneButton({ participant, view, visit }: VisitProps): ReactNode {
  const { devices, microphoneOverride: override } = visit
  const { choices, changed, microphone: device } = useView(devices)
  const disabledLabel = override ? override.disabledLabel : whyDisabled(view)
  if (disabledLabel) {
    return (
      <button className="large toggle" disabled>
        <MicOff /> {disabledLabel}
      </button>
    )
  }

  const microphone = override?.control ?? participant
  const open = (override ? !override.muted : view.microphone === 'open') && device === 'on' && !changed
  if (choices.pushToTalk) return <PushToTalk key={override?.id} microphone={microphone} muted={!open} />
  const muted = (override ?? view).muted || changed
  const labels = override?.labels ?? { mute: t('Mute'), unmute: t('Unmute') }
  function toggle(): void {
    devices.accept()
    microphone.setMuted(!muted)
  }
  return (
    <button className={open ? 'large toggle' : 'large toggle warning'} onClick={toggle}>
      {open ? <Mic /> : <MicOff />} {muted ? labels.unmute : labels.mute}
    </button>
  )
}

function whyDisabled({ settings, me, microphone }: MeetingView): string | undefined {
  if (settings?.switchboard) return t('No call')
  if (microphone === 'audience' || me?.audience) return t('Listening')
  return microphone === 'host-muted' || me?.hostMuted ? t('Muted by host') : undefined
}
