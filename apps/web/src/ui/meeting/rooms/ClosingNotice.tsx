import type { Host, MeetingView } from '@sotto/client'
import { type ReactNode, useEffect } from 'react'
import type { AudioDevices } from '../../../audio/audio-devices.ts'
import { DialogActions, DialogButton } from '../../common/Dialog.tsx'
import { Notice } from '../../common/Notice.tsx'

const COUNTDOWN_SECONDS = 30
const WARNING_SECONDS = 60

interface ButtonProps {
  host: Host
  secondsLeft: number | undefined
  attempt: (command: () => void) => void
}

export function CloseRoomsButton({ host, secondsLeft = Infinity, attempt }: ButtonProps): ReactNode {
  const counting = secondsLeft <= COUNTDOWN_SECONDS
  return (
    <DialogButton face="Close the rooms" className="primary" title="Close the rooms?">
      <p>
        Everyone will be together again, and hear each other.{' '}
        {counting ? 'The countdown is running.' : 'A countdown lets them finish what they are saying.'}
      </p>
      <DialogActions
        cancel={counting ? 'Let it run' : 'Keep them open'}
        confirm="Close now"
        onConfirm={() => attempt(() => host.closeRooms())}
      >
        <button
          className="primary"
          disabled={counting}
          onClick={() => attempt(() => host.setTimer(COUNTDOWN_SECONDS / 60))}
        >
          Close in {COUNTDOWN_SECONDS} seconds
        </button>
      </DialogActions>
    </DialogButton>
  )
}

interface NoticeProps {
  host: Host | undefined
  view: MeetingView
  devices: AudioDevices
}

/** The end of any timer. It chimes, since people who are talking may not be looking at the tab. */
export function ClosingNotice({
  host,
  view: { rooms, secondsLeft = Infinity },
  devices,
}: NoticeProps): ReactNode {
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
