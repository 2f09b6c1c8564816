import { t } from '@sotto/protocol'
import { Settings, Volume2 } from 'lucide-react'
import type { ReactNode } from 'react'
import type { AudioDevices } from '../../audio/audio-devices.ts'
import { CAN_CHOOSE_SPEAKER, CHOSEN_SPEAKER_MAY_ECHO } from '../../audio/audio-graph.ts'
import { ALIASES } from '../../audio/device-in-use.ts'
import { pageLanguage } from '../../i18n/language.ts'
import { DialogActions, DialogButton, memoPerLanguage, Select, Switch, useView } from '../common/index.ts'
import { LevelMeter } from './LevelMeter.tsx'

interface Props {
  devices: AudioDevices
  className?: string
}

/** Memoised, since the meeting's screen is redrawn twice a second. */
export const SoundSettings = memoPerLanguage(function SoundSettings({
  devices,
  className,
}: Props): ReactNode {
  useView(pageLanguage)
  const { choices, available } = useView(devices)

  function deviceSelect(label: string, choice: 'microphone' | 'speaker', kind: MediaDeviceKind): ReactNode {
    const found = available.filter((device) => device.kind === kind && !ALIASES.includes(device.deviceId))
    const unnamed = (number: number): string =>
      choice === 'microphone' ? t('Microphone {number}', { number }) : t('Speaker {number}', { number })
    const ids = ['', ...found.map(({ deviceId }) => deviceId)]
    return (
      <Select
        label={label}
        options={ids}
        value={ids.includes(choices[choice]) ? choices[choice] : ''}
        show={(id, i) => (id ? found[i - 1]!.label || unnamed(i) : t('The system’s choice'))}
        onChange={(id) => devices.choose({ [choice]: id })}
      />
    )
  }

  return (
    <DialogButton icon={Settings} face={t('Settings')} className={className} title={t('Sound settings')}>
      {deviceSelect(t('Microphone'), 'microphone', 'audioinput')}
      <LevelMeter devices={devices} muted={false} />
      {CAN_CHOOSE_SPEAKER ? (
        deviceSelect(t('Speaker'), 'speaker', 'audiooutput')
      ) : (
        <p className="quiet">
          {t('This browser plays on the speaker that is chosen in the system’s settings.')}
        </p>
      )}
      {CHOSEN_SPEAKER_MAY_ECHO && choices.speaker && (
        <p className="quiet">
          {t(
            'In this browser, others may hear an echo from a speaker that is chosen here. Use headphones, or choose the speaker in the system’s settings.',
          )}
        </p>
      )}
      <div className="row">
        <button onClick={() => devices.testSpeaker()}>
          <Volume2 /> {t('Play a test sound')}
        </button>
      </div>
      {navigator.mediaDevices.getSupportedConstraints().noiseSuppression && (
        <Switch
          on={choices.noiseSuppression}
          onChange={(noiseSuppression) => devices.choose({ noiseSuppression })}
        >
          {t('Noise suppression')}
        </Switch>
      )}
      <Switch on={choices.pushToTalk} onChange={(pushToTalk) => devices.choose({ pushToTalk })}>
        {t('Push to talk')}
      </Switch>
      {choices.pushToTalk && (
        <p className="quiet">{t('You are heard only while you hold the button, or the space bar.')}</p>
      )}
      <DialogActions cancel={t('Done')} />
    </DialogButton>
  )
})
