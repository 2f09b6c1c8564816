import { t } from '@sotto/protocol'
import { SlidersHorizontal } from 'lucide-react'
import type { ReactNode } from 'react'
import { DialogActions, DialogButton, Switch, type VisitProps } from '../common/index.ts'
import { Outlet } from '../feature.tsx'
import { MinutesButtons } from '../MinutesButtons.tsx'

export function HostOptions({ participant, view, visit }: VisitProps): ReactNode {
  const [host, { waitingRoom, locked }, { journal }] = [participant.host!, view.host!, participant]
  return (
    <DialogButton
      icon={SlidersHorizontal}
      face={<span className="unless-narrow">{t('Host options')}</span>}
      title={t('Host options')}
    >
      <div className="field">
        <Switch on={waitingRoom} onChange={(on) => host.setWaitingRoom(on)}>
          {t('Waiting room')}
        </Switch>
        <p className="quiet">{t('With it off, anyone who has the link walks straight in.')}</p>
      </div>
      <div className="field">
        <Switch on={locked} onChange={(on) => host.setLocked(on)}>
          {t('Lock meeting')}
        </Switch>
        <p className="quiet">{t('Nobody new can come in. Those who were let in can come back.')}</p>
      </div>
      <Outlet name="hostOption" with={{ participant, view }} />
      <div className="row">
        <DialogButton face={t('Replace link')} title={t('Replace the link?')}>
          <p>
            {t(
              'The old link will let nobody new in, and those who wait at the door are sent away. Everyone who is here stays.',
            )}{' '}
            {view.host!.attendance && t('The personal links change too.')}
          </p>
          <DialogActions
            cancel={t('Keep the old one')}
            confirm={t('Replace it')}
            onConfirm={() => host.replaceLink()}
          />
        </DialogButton>
      </div>
      {journal && <MinutesButtons journal={journal} meeting={visit.invite.meeting} />}
      <DialogActions cancel={t('Done')} />
    </DialogButton>
  )
}
