import type { Host } from '@sotto/client'
import { t } from '@sotto/protocol'
import { type ReactNode, useId, useState } from 'react'
import { type Attempt, DialogActions, DialogButton, readNumber, writeNumber } from '../../common/index.ts'

const COUNTDOWN_SECONDS = 30

interface Props {
  host: Host
  secondsLeft: number | undefined
  attempt: Attempt
}

export function CloseRoomsButton({ host, secondsLeft = Infinity, attempt }: Props): ReactNode {
  const counting = secondsLeft <= COUNTDOWN_SECONDS
  return (
    <DialogButton face={t('Close the rooms')} className="primary" title={t('Close the rooms?')}>
      <p>
        {t('Everyone will be together again, and hear each other.')}{' '}
        {counting ? t('The countdown is running.') : t('A countdown lets them finish what they are saying.')}
      </p>
      <DialogActions
        cancel={counting ? t('Let it run') : t('Keep them open')}
        confirm={t('Close now')}
        onConfirm={() => attempt(() => host.closeRooms())}
      >
        <button
          className="primary"
          disabled={counting}
          onClick={() => attempt(() => host.setTimer(COUNTDOWN_SECONDS / 60))}
        >
          {t('Close in {seconds} seconds', { seconds: COUNTDOWN_SECONDS })}
        </button>
      </DialogActions>
    </DialogButton>
  )
}

export function TimerForm({ host, secondsLeft, attempt }: Props): ReactNode {
  const id = useId()
  const [minutes, setMinutes] = useState(writeNumber(10))
  return (
    <form
      className="row timer"
      onSubmit={(event) => {
        event.preventDefault()
        attempt(() => host.setTimer(readNumber(t('The time'), minutes)))
      }}
    >
      <label htmlFor={id}>{t('Minutes until they close')}</label>
      <input
        id={id}
        inputMode="decimal"
        required
        value={minutes}
        onChange={(event) => setMinutes(event.target.value)}
      />
      <button>{t('Set timer')}</button>
      {secondsLeft !== undefined && (
        <button type="button" onClick={() => attempt(() => host.setTimer())}>
          {t('Cancel timer')}
        </button>
      )}
    </form>
  )
}
