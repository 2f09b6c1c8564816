import { Settings, Volume2 } from 'lucide-react'
import type { ReactNode } from 'react'
import type { AudioDevices } from '../../audio/audio-devices.ts'
import { CAN_CHOOSE_SPEAKER, CHOSEN_SPEAKER_MAY_ECHO } from '../../audio/audio-graph.ts'
import { ALIASES } from '../../audio/device-in-use.ts'
import { DialogActions, DialogButton, SelectField, Switch, useView } from '../common/index.ts'
import { LevelMeter } from './LevelMeter.tsx'

interface Props {
  devices: AudioDevices
  className?: string
}

export function SoundSettings({ devices, className }: Props): ReactNode {
  const { choices, available } = useView(devices)
  const ofKind = (wanted: MediaDeviceKind): MediaDeviceInfo[] =>
    available.filter(({ kind, deviceId }) => kind === wanted && !ALIASES.includes(deviceId))
  return (
    <DialogButton icon={Settings} face="Settings" className={className} title="Sound settings">
      <DeviceSelect
        label="Microphone"
        options={ofKind('audioinput')}
        value={choices.microphone}
        onChange={(microphone) => devices.choose({ microphone })}
      />
      <LevelMeter devices={devices} muted={false} />
      {CAN_CHOOSE_SPEAKER ? (
        <DeviceSelect
          label="Speaker"
          options={ofKind('audiooutput')}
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

interface DeviceSelectProps {
  label: string
  options: MediaDeviceInfo[]
  value: string
  onChange: (id: string) => void
}

function DeviceSelect({ label, options, value, onChange }: DeviceSelectProps): ReactNode {
  return (
    <SelectField
      label={label}
      value={options.some(({ deviceId }) => deviceId === value) ? value : ''}
      onChange={(event) => onChange(event.target.value)}
    >
      <option value="">The system’s choice</option>
      {options.map((device, i) => (
        <option key={device.deviceId} value={device.deviceId}>
          {device.label || `${label} ${i + 1}`}
        </option>
      ))}
    </SelectField>
  )
}
