import type { MeetingView } from '@sotto/client'
import { t } from '@sotto/protocol'
import { Lock } from 'lucide-react'
import type { ReactNode } from 'react'
import type { HostVerdict } from '../../state/host-key-verifier.ts'
import { DialogActions, DialogButton, Name, tx } from '../common/index.ts'

interface Props {
  view: MeetingView
  host: HostVerdict | undefined
  showPanel: (id: string) => void
}

function stateOf({ phase, sound, changingKeys, settings }: MeetingView): 'connecting' | 'changing' | 'on' {
  const hasSound = settings?.switchboard || (sound !== 'connecting' && sound !== 'no-key')
  if (phase !== 'joined' || !hasSound) return 'connecting'
  return changingKeys ? 'changing' : 'on'
}

export function EncryptionMark({ view, host, showPanel }: Props): ReactNode {
  const state = stateOf(view)
  const { transport } = view.link
  const face = (
    <>
      <span className="unseen">{t('Security code')}: </span>
      <output>
        {state === 'on'
          ? t('Sound is encrypted')
          : state === 'changing'
            ? t('Changing the key…')
            : t('Connecting the sound…')}
        {state !== 'connecting' && transport === 'tcp' && ` · ${t('over TCP')}`}
        {state !== 'connecting' && transport === 'websocket' && ` · ${t('over WebSocket')}`}
      </output>
    </>
  )
  const isCalm = state === 'on' && view.absentKeyHolders.count === 0
  return (
    <DialogButton
      icon={Lock}
      face={face}
      className={isCalm ? 'chip good mark' : 'chip mark'}
      title={t('Security code')}
    >
      <p className="read-aloud">
        <code className="security-code" translate="no" dir="ltr">
          {view.securityCode ?? '…'}
        </code>
      </p>
      <p>
        {t(
          'Have someone read it aloud. Everyone who sees the same digits has the same leader and the same key, which the server does not have. If they differ, you are not in the same meeting.',
        )}
      </p>
      <p className="quiet">
        {t('It changes with the key, as people come, go or change rooms.')}{' '}
        {view.settings &&
          t('The sound is encrypted at a security level of {bits} bits.', { bits: view.settings.level })}
      </p>
      {host?.verdict === 'new' && (
        <p className="quiet">
          {tx('This browser had not met the host {name} before. It will know their key next time.', {
            name: <Name>{host.name}</Name>,
          })}
        </p>
      )}
      <DialogActions cancel={t('Close')}>
        {!view.settings?.switchboard && (
          <button onClick={() => showPanel('connection')}>{t('Connection')}</button>
        )}
        <button onClick={() => showPanel('server')}>{t('What the server sees')}</button>
      </DialogActions>
    </DialogButton>
  )
}
