import type { Host } from '@sotto/client'
import type { ReactNode } from 'react'
import { type Attempt, DialogActions, DialogButton } from '../../common/index.ts'

const COUNTDOWN_SECONDS = 30

interface Props {
  host: Host
  secondsLeft: number | undefined
  attempt: Attempt
}

export function CloseRoomsButton({ host, secondsLeft = Infinity, attempt }: Props): ReactNode {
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
