import { phrase, t } from '@sotto/protocol'
import type { ReactNode } from 'react'
import type { AudioDevices } from '../../audio/audio-devices.ts'
import { Notice, useView } from '../common/index.ts'

const PROBLEMS = {
  refused: phrase(
    'The browser was not allowed to use your microphone. Allow it from the icon beside the address.',
  ),
  missing: phrase('No microphone was found. Plug one in.'),
  busy: phrase('The microphone could not be opened. Another program may be using it.'),
  interrupted: phrase('The system has paused your microphone, as it does during a phone call.'),
}

interface Props {
  devices: AudioDevices
  /** The microphone will be heard as soon as it works. */
  unmuted?: boolean
}

export function MicrophoneNotice({ devices, unmuted }: Props): ReactNode {
  const { microphone, changed } = useView(devices)
  if (changed) {
    return (
      <Notice actions={{ [t('Turn sound on')]: () => devices.accept() }}>
        {t(
          'A microphone or speaker was unplugged or changed, so your microphone is closed and the sound is paused.',
        )}{' '}
        {unmuted
          ? t('Others near you may hear the meeting when you turn it on, and your microphone opens again.')
          : t('Others near you may hear the meeting when you turn it on.')}
      </Notice>
    )
  }
  if (microphone === 'on' || microphone === 'asking') return null
  return (
    <Notice actions={{ [t('Try again')]: () => void devices.openMicrophone() }}>
      {t(PROBLEMS[microphone])} {t('You can still listen.')}
    </Notice>
  )
}
