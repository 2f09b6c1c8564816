// A switchboard is a meeting with private lines and no common room.
import { SWITCHBOARD_SETTINGS } from '@sotto/protocol'
import { Lock, Phone } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Outlets } from '../../ui/feature.tsx'

export function NewSwitchboardButton({ app }: Outlets['homeAction']): ReactNode {
  return (
    <button
      onClick={() => app.newMeeting(SWITCHBOARD_SETTINGS)}
      title="Private lines only, with no common room"
    >
      <Phone /> New switchboard
    </button>
  )
}

export function SwitchboardStatus({ view }: Outlets['status']): ReactNode {
  if (!view.settings?.switchboard) return null
  const ready = view.phase === 'joined' && view.lines.service
  return (
    <output className={ready ? 'chip good' : 'chip'}>
      <Lock /> {ready ? 'Your line is ready' : 'Connecting your line…'}
    </output>
  )
}

export function AboutSwitchboard(): ReactNode {
  return (
    <div className="card field">
      <h2>Switchboard</h2>
      <p className="quiet">
        There is no common room: nobody hears you until you call or answer. Everyone here sends and receives
        the same all the time, so a call hides among those who are connected. Leave this tab open.
      </p>
    </div>
  )
}
