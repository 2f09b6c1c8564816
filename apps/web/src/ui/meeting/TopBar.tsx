import { t } from '@sotto/protocol'
import { DoorClosedLocked, UserPlus } from 'lucide-react'
import type { ReactNode } from 'react'
import type { HostVerdict } from '../../state/host-key-verifier.ts'
import { DialogButton, Heading, LanguageMenu, Logo, Name, type VisitProps } from '../common/index.ts'
import { Outlet } from '../feature.tsx'
import { planOfRunning } from '../plan/plan.ts'
import { PlanTabs } from '../plan/PlanTabs.tsx'
import { EncryptionMark } from './EncryptionMark.tsx'
import { HostOptions } from './HostOptions.tsx'

interface Props extends VisitProps {
  verdict: HostVerdict | undefined
  showPanel: (id: string) => void
}

export function TopBar({ participant, view, visit, verdict, showPanel }: Props): ReactNode {
  const { host } = participant
  const { title } = view.details
  const waiting = view.chair?.waitingCount ?? 0
  return (
    <header className="top-bar">
      {/* A browser keeps titles in its history, so the meeting's is not among them. */}
      {waiting > 0 && <title>{t('({waiting}) Sotto', { waiting })}</title>}
      <Logo />
      <Heading>
        {title ? <Name>{title}</Name> : view.settings?.switchboard ? t('The switchboard') : t('The meeting')}
      </Heading>
      <div className="row marks">
        {view.host?.locked && (
          <span className="chip warning">
            <DoorClosedLocked /> {t('Locked')}
          </span>
        )}
        <Outlet name="status" with={{ participant, view }} />
        <EncryptionMark view={view} host={verdict} showPanel={showPanel} />
      </div>
      <div className="row menus">
        {host && view.host && (
          <>
            <DialogButton icon={UserPlus} face={<span>{t('Invite')}</span>} title={t('Invite people')} wide>
              <PlanTabs plan={planOfRunning(host, view)} first="invitation" />
            </DialogButton>
            <HostOptions participant={participant} view={view} visit={visit} />
          </>
        )}
        <LanguageMenu />
      </div>
    </header>
  )
}
