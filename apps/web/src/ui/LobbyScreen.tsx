import { sanitizeSingleLine, LIMITS, nameProblem } from '@sotto/protocol'
import { Mic, MicOff } from 'lucide-react'
import { type ReactNode, type SubmitEvent, useId, useState } from 'react'
import type { App } from '../state/app.ts'
import type { MeetingVisit } from '../state/meeting-visit.ts'
import type { PreflightCheck } from '../state/preflight-check.ts'
import { useView } from './common/hooks.ts'
import { Notice } from './common/Notice.tsx'
import { Page } from './common/Page.tsx'
import { PreflightReport } from './sound/PreflightReport.tsx'
import { LevelMeter } from './sound/LevelMeter.tsx'
import { MicrophoneNotice } from './sound/MicrophoneNotice.tsx'
import { SoundSettings } from './sound/SoundSettings.tsx'
import { Switch } from './common/Switch.tsx'

export function LobbyScreen({
  app,
  call,
  checkup,
}: {
  app: App
  call: MeetingVisit
  checkup: PreflightCheck
}): ReactNode {
  const id = useId()
  const [name, setName] = useState(call.saved.name)
  const [muted, setMuted] = useState(call.saved.muted)
  const [problem, setProblem] = useState<string>()
  const { microphone } = useView(call.devices)

  function submit(event: SubmitEvent): void {
    event.preventDefault()
    const found = nameProblem(name)
    setProblem(found)
    if (!found) app.join(call, sanitizeSingleLine(name), muted)
  }

  return (
    <Page title={call.saved.host ? 'Ready to host?' : 'Ready to talk?'}>
      {call.joinsEarly && (
        <Notice>
          This meeting is not running: its host has not opened it yet, or it is over. You can join now, and
          wait for the host.
        </Notice>
      )}
      <form className="card stack" onSubmit={submit}>
        <div className="field">
          <label htmlFor={id}>Your name</label>
          <input
            id={id}
            value={name}
            maxLength={LIMITS.nameLength}
            autoComplete="name"
            aria-invalid={problem !== undefined}
            aria-describedby={`${id}-hint`}
            onChange={(event) => setName(event.target.value)}
          />
          <p id={`${id}-hint`} className={problem ? 'problem' : 'quiet'} aria-live="polite">
            {problem ?? 'The people in the meeting see it. The server does not.'}
          </p>
        </div>
        <div className="field">
          <Switch on={!muted} onChange={(on) => setMuted(!on)}>
            Microphone on
          </Switch>
          <div className="row joined meter">
            {muted ? <MicOff /> : <Mic />}
            <LevelMeter devices={call.devices} muted={muted} />
          </div>
          <p className="quiet reserved">
            {microphone === 'asking' && 'Your browser is asking for the microphone.'}
          </p>
        </div>
        <MicrophoneNotice devices={call.devices} />
        <button className="primary large">Join</button>
      </form>
      <PreflightReport checkup={checkup} />
      <SoundSettings devices={call.devices} />
    </Page>
  )
}
