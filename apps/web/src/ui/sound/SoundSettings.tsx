import { Settings, Volume2 } from 'lucide-react'
import type { ReactNode } from 'react'
import { ALIASES } from '../../audio/device-in-use.ts'
import type { AudioDevices } from '../../audio/audio-devices.ts'
import { CAN_CHOOSE_SPEAKER, CHOSEN_SPEAKER_MAY_ECHO } from '../../audio/audio-graph.ts'
import { DialogActions, DialogButton } from '../common/Dialog.tsx'
import { SelectField } from '../common/Field.tsx'
import { useView } from '../common/hooks.ts'
import { Switch } from '../common/Switch.tsx'
import { LevelMeter } from './LevelMeter.tsx'

export function SoundSettings({
  devices,
  className,
}: {
  devices: AudioDevices
  className?: string
}): ReactNode {
  const { choices, available } = useView(devices)
  const ofKind = (wanted: MediaDeviceKind): MediaDeviceInfo[] =>
    available.filter(({ kind, deviceId }) => kind === wanted && !ALIASES.includes(deviceId))
  return (
    <DialogButton
      face={
        <>
          <Settings /> Settings
        </>
      }
      className={className}
      title="Sound settings"
    >
      <DeviceChoice
        label="Microphone"
        among={ofKind('audioinput')}
        value={choices.microphone}
        onChange={(microphone) => devices.choose({ microphone })}
      />
      <LevelMeter devices={devices} muted={false} />
      {CAN_CHOOSE_SPEAKER ? (
        <DeviceChoice
          label="Speaker"
          among={ofKind('audiooutput')}
          value={choices.speaker}
          onChange={(speaker) => devices.choose({ speaker })}
        />
      ) : (
        <p className="quiet">This browser plays on the speaker that is chosen in the system’s settings.</p>
      )}
      {CHOSEN_SPEAKER_MAY_ECHO && choices.speaker && (
        <p className="quiet">
          In this browser, others may hear an echo from a speaker that is chosen here. Use headphones, or
          choose the speaker in the system’s settings.
        </p>
      )}
      <div className="row">
        <button onClick={() => devices.testSpeaker()}>
          <Volume2 /> Play a test sound
        </button>
      </div>
      <Switch
        on={choices.noiseSuppression}
        onChange={(noiseSuppression) => devices.choose({ noiseSuppression })}
      >
        Noise suppression
      </Switch>
      <Switch on={choices.pushToTalk} onChange={(pushToTalk) => devices.choose({ pushToTalk })}>
        Push to talk
      </Switch>
      {choices.pushToTalk && (
        <p className="quiet">You are heard only while you hold the button, or the space bar.</p>
      )}
      <DialogActions cancel="Done" />
    </DialogButton>
  )
}

interface DeviceChoiceProps {
  label: string
  among: MediaDeviceInfo[]
  value: string
  onChange: (id: string) => void
}

function DeviceChoice({ label, among, value, onChange }: DeviceChoiceProps): ReactNode {
  return (
    <SelectField
      label={label}
      value={among.some(({ deviceId }) => deviceId === value) ? value : ''}
      onChange={(event) => onChange(event.target.value)}
    >
      <option value="">The system’s choice</option>
      {among.map((device, i) => (
        <option key={device.deviceId} value={device.deviceId}>
          {device.label || `${label} ${i + 1}`}
        </option>
      ))}
    </SelectField>
  )
}
