import { BadgeCheck, Fingerprint } from 'lucide-react'
import type { ReactNode } from 'react'
import { DialogActions, DialogButton, Name } from '../../ui/common/index.ts'
import type { ContactVerdict } from './pins.ts'

const FIRST_HALF = /^(.{23}) /

interface Props {
  name: string
  code: string
  verdict: ContactVerdict
  confirm: () => void
}

export function ContactCode({ name, code, verdict, confirm }: Props): ReactNode {
  const [icon, face] = verdict === 'compared' ? [BadgeCheck, 'Code compared'] : [Fingerprint, 'Compare code']
  return (
    <DialogButton icon={icon} face={face} title="Compare this code">
      <p className="read-aloud halves">
        <code className="security-code" translate="no">
          {code.replace(FIRST_HALF, '$1\n')}
        </code>
      </p>
      <p>
        Read the first line to <Name>{name}</Name>, and have them read the second. If you see the same digits,
        nobody is between you, not even the host. If they differ, hang up.
      </p>
      <p className="quiet">It stays the same while you both use these browsers, so once is enough.</p>
      <DialogActions cancel="Close">
        <button className="primary" onClick={confirm}>
          The codes match
        </button>
      </DialogActions>
    </DialogButton>
  )
}
