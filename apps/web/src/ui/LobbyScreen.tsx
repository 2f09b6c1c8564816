import { nameProblem, sanitizeSingleLine, t } from '@sotto/protocol'
import { Mic, MicOff } from 'lucide-react'
import { type ReactNode, type SubmitEvent, useId, useState } from 'react'
import { Notice, Page, type ScreenProps, Switch, useView } from './common/index.ts'
import { MeetingTitle } from './MeetingTitle.tsx'
import { PrepareButton } from './plan/PrepareButton.tsx'
import { LevelMeter } from './sound/LevelMeter.tsx'
import { MicrophoneNotice } from './sound/MicrophoneNotice.tsx'
import { PreflightReport } from './sound/PreflightReport.tsx'
import { SoundSettings } from './sound/SoundSettings.tsx'

export function LobbyScreen({ app, visit, preflight }: ScreenProps<'lobby'>): ReactNode {
  const id = useId()
  const [name, setName] = useState(visit.saved.name)
  const [muted, setMuted] = useState(visit.saved.muted)
  const [problem, setProblem] = useState<string>()
  const { microphone } = useView(visit.devices)
  const record = useView(app.keys).find(({ meetingKey }) => meetingKey === visit.hostRecord?.meetingKey)

  function submit(event: SubmitEvent): void {
    event.preventDefault()
    const found = nameProblem(name)
    setProblem(found)
    if (!found) app.join(visit, sanitizeSingleLine(name), muted)
  }

  return (
    <Page title={visit.saved.host ? t('Ready to host?') : t('Ready to talk?')}>
      <MeetingTitle {...(record ? record.ledger.documents?.details : visit.invite)} />
      {visit.joinsEarly && (
        <Notice>
          {t(
            'This meeting is not running: its host has not opened it yet, or it is over. You can join now, and wait for the host.',
          )}
        </Notice>
      )}
      <form className="card stack" onSubmit={submit}>
        <div className="field">
          <label htmlFor={id}>{t('Your name')}</label>
          <input
            id={id}
            value={name}
            dir="auto"
            autoComplete="name"
            aria-invalid={problem !== undefined}
            aria-describedby={`${id}-hint`}
            onChange={(event) => setName(event.target.value)}
          />
          <p id={`${id}-hint`} className={problem ? 'problem' : 'quiet'} aria-live="polite">
            {problem ?? t('The people in the meeting see it. The server does not.')}
          </p>
        </div>
        <div className="field">
          <Switch on={!muted} onChange={(on) => setMuted(!on)}>
            {t('Microphone on')}
          </Switch>
          <div className="row joined meter">
            {muted ? <MicOff /> : <Mic />}
            <LevelMeter devices={visit.devices} muted={muted} />
          </div>
          <p className="quiet reserved">
            {microphone === 'asking' && t('Your browser is asking for the microphone.')}
          </p>
        </div>
        <MicrophoneNotice devices={visit.devices} />
        <button className="primary large">{t('Join')}</button>
      </form>
      <PreflightReport preflight={preflight} />
      <div className="row">
        <SoundSettings devices={visit.devices} />
        {record && <PrepareButton record={record} keys={app.keys} />}
      </div>
    </Page>
  )
}
