import { DEFAULT_SETTINGS, t } from '@sotto/protocol'
import { Plus } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import type { App } from '../../state/app.ts'
import { Page } from '../common/index.ts'
import { Outlet } from '../feature.tsx'
import { AdvancedSettings } from './AdvancedSettings.tsx'
import { OpenLinkForm } from './OpenLinkForm.tsx'
import { SavedMeetings } from './SavedMeetings.tsx'

export function HomeScreen({ app }: { app: App }): ReactNode {
  const [settings, setSettings] = useState(DEFAULT_SETTINGS)
  return (
    <Page title={t('Talk where the server cannot listen')}>
      <p className="lead">
        {t(
          'Your voice is encrypted in this tab, and stays encrypted while the server mixes it with the others. No account, nothing to install.',
        )}
      </p>
      <button className="primary large" onClick={() => app.newMeeting(settings)}>
        <Plus /> {t('New meeting')}
      </button>
      <Outlet name="homeAction" with={{ app }} />
      <AdvancedSettings settings={settings} onChange={setSettings} />
      <SavedMeetings app={app} settings={settings} />
      <Outlet name="homeSection" with={{ app }} />
      <hr />
      <OpenLinkForm app={app} label={t('Invited? Paste your link')} />
    </Page>
  )
}
