import { t } from '@sotto/protocol'
import { Hand, LogOut, PhoneOff } from 'lucide-react'
import type { ReactNode } from 'react'
import { DialogActions, DialogButton, type VisitProps } from '../common/index.ts'
import { MinutesButtons } from '../MinutesButtons.tsx'
import { SoundSettings } from '../sound/SoundSettings.tsx'
import { MicrophoneButton } from './MicrophoneButton.tsx'

export function Controls({ participant, view, visit }: VisitProps): ReactNode {
  const { host } = participant
  const switchboard = view.settings?.switchboard ?? false
  const raised = view.me?.hand ?? false
  return (
    <footer className="controls">
      <MicrophoneButton participant={participant} view={view} visit={visit} />
      {!switchboard && (
        <button
          className={raised ? 'large toggle warning' : 'large toggle'}
          onClick={() => participant.raiseHand(!raised)}
        >
          <Hand /> {raised ? t('Lower hand') : t('Raise hand')}
        </button>
      )}
      <SoundSettings devices={visit.devices} className="large" />
      <button className="large danger" onClick={() => participant.leave()}>
        <LogOut /> {t('Leave')}
      </button>
      {host && (
        <DialogButton
          icon={PhoneOff}
          face={t('End')}
          className="large danger"
          title={t('End the meeting for everyone?')}
        >
          {participant.journal && (
            <MinutesButtons journal={participant.journal} meeting={visit.invite.meeting} />
          )}
          <DialogActions
            cancel={t('Keep talking')}
            confirm={t('End for everyone')}
            onConfirm={() => host.end()}
          />
        </DialogButton>
      )}
    </footer>
  )
}
