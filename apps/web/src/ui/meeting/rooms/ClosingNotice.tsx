import type { Host, MeetingView } from '@sotto/client'
import { type ReactNode, useEffect } from 'react'
import type { AudioDevices } from '../../../audio/audio-devices.ts'
import { Notice } from '../../common/index.ts'

const WARNING_SECONDS = 60

interface Props {
  host: Host | undefined
  view: MeetingView
  devices: AudioDevices
}

/** Warns that the rooms' timer is running out. It chimes, since people may not be looking at the tab. */
export function ClosingNotice({ host, view: { rooms, secondsLeft = Infinity }, devices }: Props): ReactNode {
  const soon = rooms.length > 0 && secondsLeft <= WARNING_SECONDS
  useEffect(() => {
    if (soon) devices.testSpeaker()
  }, [soon, devices])
  return (
    soon && (
      <Notice actions={host && { 'Keep the rooms open': () => host.setTimer() }}>
        <strong>The rooms are about to close.</strong> When the time is up, everyone will hear you.
      </Notice>
    )
  )
}
