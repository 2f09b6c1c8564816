import { Settings, Volume2 } from 'lucide-react'
import { memo, type ReactNode } from 'react'
import type { AudioDevices } from '../../audio/audio-devices.ts'
import { CAN_CHOOSE_SPEAKER, CHOSEN_SPEAKER_MAY_ECHO } from '../../audio/audio-graph.ts'
import { ALIASES } from '../../audio/device-in-use.ts'
import { DialogActions, DialogButton, Select, Switch, useView } from '../common/index.ts'
import { LevelMeter } from './LevelMeter.tsx'

interface Props {
  devices: AudioDevices
  className?: string
}

/** Memoised, since the meeting's screen is redrawn twice a second. */
export const SoundSettings = memo(function SoundSettings({ devices, className }: Props): ReactNode {
  const { choices, available } = useView(devices)

  function deviceSelect(label: string, choice: 'microphone' | 'speaker', kind: MediaDeviceKind): ReactNode {
    const found = available.filter((device) => device.kind === kind && !ALIASES.includes(device.deviceId))
    const ids = ['', ...found.map(({ deviceId }) => deviceId)]
    return (
      <Select
        label={label}
        options={ids}
        value={ids.includes(choices[choice]) ? choices[choice] : ''}
        show={(id, i) => (id ? found[i - 1]!.label || `${label} ${i}` : 'The system’s choice')}
        onChange={(id) => devices.choose({ [choice]: id })}
      />
    )
  }

  return (
    <DialogButton icon={Settings} face="Settings" className={className} title="Sound settings">
      {deviceSelect('Microphone', 'microphone', 'audioinput')}
      <LevelMeter devices={devices} muted={false} />
      {CAN_CHOOSE_SPEAKER ? (
        deviceSelect('Speaker', 'speaker', 'audiooutput')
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
      {navigator.mediaDevices.getSupportedConstraints().noiseSuppression && (
        <Switch
          on={choices.noiseSuppression}
          onChange={(noiseSuppression) => devices.choose({ noiseSuppression })}
        >
          Noise suppression
        </Switch>
      )}
      <Switch on={choices.pushToTalk} onChange={(pushToTalk) => devices.choose({ pushToTalk })}>
        Push to talk
      </Switch>
      {choices.pushToTalk && (
        <p className="quiet">You are heard only while you hold the button, or the space bar.</p>
      )}
      <DialogActions cancel="Done" />
    </DialogButton>
  )
})
