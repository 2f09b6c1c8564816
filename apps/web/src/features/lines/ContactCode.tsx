import { t } from '@sotto/protocol'
import { BadgeCheck, Fingerprint } from 'lucide-react'
import type { ReactNode } from 'react'
import { DialogActions, DialogButton, Name, tx } from '../../ui/common/index.ts'
import type { ContactVerdict } from './pins.ts'

const FIRST_HALF = /^(.{23}) /

interface Props {
  name: string
  code: string
  verdict: ContactVerdict
  confirm: () => void
}

export function ContactCode({ name, code, verdict, confirm }: Props): ReactNode {
  const [icon, face] =
    verdict === 'compared' ? [BadgeCheck, t('Code compared')] : [Fingerprint, t('Compare code')]
  return (
    <DialogButton icon={icon} face={face} title={t('Compare this code')}>
      <p className="read-aloud halves" dir="ltr">
        <code className="security-code" translate="no">
          {code.replace(FIRST_HALF, '$1\n')}
        </code>
      </p>
      <p>
        {tx(
          'Read the first line to {who}, and have them read the second. If you see the same digits, nobody is between you, not even the host. If they differ, hang up.',
          { who: <Name>{name}</Name> },
        )}
      </p>
      <p className="quiet">{t('It stays the same while you both use these browsers, so once is enough.')}</p>
      <DialogActions cancel={t('Close')}>
        <button className="primary" onClick={confirm}>
          {t('The codes match')}
        </button>
      </DialogActions>
    </DialogButton>
  )
}
