import { Phone } from 'lucide-react'
import type { ReactNode } from 'react'
import { useSelector } from '../../ui/common/index.ts'
import type { Outlets } from '../../ui/feature.tsx'

export function CallButton({ participant, person, attempt }: Outlets['personAction']): ReactNode {
  const canDial = useSelector(participant, ({ lines: { service, call } }) =>
    Boolean(service && (!call || call.end)),
  )
  if (!person.callable || person.me) return null
  return (
    <button
      className="icon"
      aria-label={`Call ${person.name} privately`}
      title="Call privately"
      disabled={!canDial}
      onClick={() => attempt(() => participant.lines.call(person.member))}
    >
      <Phone />
    </button>
  )
}
