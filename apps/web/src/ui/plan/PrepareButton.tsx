import { type HostRecord, meetingOf } from '@sotto/client'
import { t } from '@sotto/protocol'
import { ClipboardList } from 'lucide-react'
import { type ReactNode, useEffect, useState } from 'react'
import type { HostKeyStore } from '../../state/host-key-store.ts'
import { isHostedHere } from '../../state/hosting-lock.ts'
import { DialogActions, DialogButton } from '../common/index.ts'
import { planOfSaved } from './plan.ts'
import { PlanTabs } from './PlanTabs.tsx'

interface Props {
  record: HostRecord
  keys: HostKeyStore
  label?: string
}

export function PrepareButton({ label, ...saved }: Props): ReactNode {
  return (
    <DialogButton
      icon={ClipboardList}
      face={t('Prepare')}
      label={label}
      title={t('Prepare the meeting')}
      wide
    >
      <SavedPlan {...saved} />
    </DialogButton>
  )
}

function SavedPlan({ record, keys }: Props): ReactNode {
  const [isRunning, setRunning] = useState(false)
  useEffect(() => void isHostedHere(meetingOf(record)).then(setRunning), [record])
  if (!isRunning) return <PlanTabs plan={planOfSaved(record, keys)} first="details" />
  return (
    <>
      <p>{t('You are hosting this meeting in another tab. Press Invite there to change it.')}</p>
      <DialogActions cancel={t('Close')} />
    </>
  )
}
