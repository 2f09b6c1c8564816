import { t } from '@sotto/protocol'
import type { ReactNode } from 'react'
import type { HostKeyVerifier } from '../../../state/host-key-verifier.ts'
import { Name, Notice, tx, useView, type VisitProps } from '../../common/index.ts'
import { Outlet } from '../../feature.tsx'
import { ClosingNotice, CurrentRoomNotice, KnockNotices } from '../rooms/RoomNotices.tsx'
import { Announcer } from './Announcer.tsx'
import { ChairNotices } from './HostNotices.tsx'
import { OrderNotices } from './OrderNotices.tsx'
import { StatusNotices } from './StatusNotices.tsx'

interface Props extends VisitProps {
  hostVerifier: HostKeyVerifier
  chatToAll: boolean
  openPanel: string
  showPanel: (id: string) => void
}

/** Notices take their space from the end of the stage, so that they cover no control and move none. */
export function Notices({ hostVerifier, chatToAll, openPanel, showPanel, ...props }: Props): ReactNode {
  const { participant, view } = props
  const verdict = useView(hostVerifier)
  const isMuted = view.microphone === 'muted' || view.microphone === 'host-muted'
  return (
    // oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- It scrolls, so a keyboard must reach it.
    <section className="notices" aria-label={t('Notices')} tabIndex={0}>
      {verdict?.verdict === 'changed' && (
        <Notice
          grave
          actions={{
            [t('Get out')]: () => participant.leave(),
            [t('Trust the new key')]: () => hostVerifier.accept(),
          }}
        >
          {tx(
            '<b>The host’s key has changed.</b> This is not the key that {name} had before. They may be on a new device, or someone may be posing as them. Your microphone was turned off: ask them by another way before you speak.',
            { name: <Name>{verdict.name}</Name> },
          )}
        </Notice>
      )}
      {view.falseKey && (
        <Notice grave>
          {t(
            'The host’s device has given the others a false key for you, so it could read messages that are meant for you alone. Say so aloud now.',
          )}
        </Notice>
      )}
      {view.talkingMuted && isMuted && (
        <Notice polite>{t('You are talking, but nobody hears you: you are muted.')}</Notice>
      )}
      <Outlet name="urgentNotices" with={props} />
      <KnockNotices participant={participant} view={view} />
      <Announcer {...props} chatIsShown={openPanel === 'chat'} />
      <StatusNotices {...props} />
      <OrderNotices participant={participant} view={view} />
      {view.chair && <ChairNotices participant={participant} view={view} />}
      <Outlet name="notices" with={{ participant, view, openPanel, showPanel }} />
      <ClosingNotice {...props} />
      <CurrentRoomNotice {...props} chatToAll={chatToAll} />
    </section>
  )
}
