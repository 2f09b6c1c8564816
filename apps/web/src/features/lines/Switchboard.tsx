// A switchboard is a meeting with private lines and no common room.
import { SWITCHBOARD_SETTINGS, t } from '@sotto/protocol'
import { Lock, Phone } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Outlets } from '../../ui/feature.tsx'

export function NewSwitchboardButton({ app }: Outlets['homeAction']): ReactNode {
  return (
    <button
      onClick={() => app.newMeeting(SWITCHBOARD_SETTINGS)}
      title={t('Private lines only, with no common room')}
    >
      <Phone /> {t('New switchboard')}
    </button>
  )
}

export function SwitchboardStatus({ view }: Outlets['status']): ReactNode {
  if (!view.settings?.switchboard) return null
  const ready = view.phase === 'joined' && view.lines.service
  return (
    <output className={ready ? 'chip good' : 'chip'}>
      <Lock /> {ready ? t('Your line is ready') : t('Connecting your line…')}
    </output>
  )
}

export function AboutSwitchboard({ view }: Outlets['stage']): ReactNode {
  if (!view.settings?.switchboard) return null
  return (
    <div className="card field">
      <h2>{t('Switchboard')}</h2>
      <p className="quiet">
        {t(
          'There is no common room: nobody hears you until you call or answer. Everyone here sends and receives the same all the time, so a call hides among those who are connected. Leave this tab open.',
        )}
      </p>
    </div>
  )
}
