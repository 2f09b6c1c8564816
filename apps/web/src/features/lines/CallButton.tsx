import { t } from '@sotto/protocol'
import { Phone } from 'lucide-react'
import type { ReactNode } from 'react'
import { pageLanguage } from '../../i18n/language.ts'
import { useSelector, useView } from '../../ui/common/index.ts'
import type { Outlets } from '../../ui/feature.tsx'

export function CallButton({ participant, person, attempt }: Outlets['personAction']): ReactNode {
  useView(pageLanguage)
  const canDial = useSelector(participant, ({ lines: { service, call } }) =>
    Boolean(service && (!call || call.end)),
  )
  if (!person.callable || person.me) return null
  return (
    <button
      className="icon"
      aria-label={t('Call {name} privately', { name: person.name })}
      title={t('Call privately')}
      disabled={!canDial}
      onClick={() => attempt(() => participant.lines.call(person.member))}
    >
      <Phone />
    </button>
  )
}
