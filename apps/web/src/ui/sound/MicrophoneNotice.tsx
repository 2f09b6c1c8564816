import type { ReactNode } from 'react'
import type { AudioDevices } from '../../audio/audio-devices.ts'
import { useView } from '../common/hooks.ts'
import { Notice } from '../common/Notice.tsx'

const TROUBLES = {
  refused: 'The browser was not allowed to use your microphone. Allow it from the icon beside the address.',
  missing: 'No microphone was found. Plug one in.',
  busy: 'The microphone could not be opened. Another program may be using it.',
}

/** `unmuted` means that the microphone will be heard as soon as it works. */
export function MicrophoneNotice({
  devices,
  unmuted,
}: {
  devices: AudioDevices
  unmuted?: boolean
}): ReactNode {
  const { microphone, changed } = useView(devices)
  if (changed) {
    return (
      <Notice actions={{ 'Turn sound on': () => devices.accept() }}>
        A microphone or speaker was unplugged or changed, so your microphone is closed and the sound is
        paused. Others near you may hear the meeting when you turn it on
        {unmuted && ', and your microphone opens again'}.
      </Notice>
    )
  }
  if (microphone === 'on' || microphone === 'asking') return null
  return (
    <Notice actions={{ 'Try again': () => void devices.openMicrophone() }}>
      {TROUBLES[microphone]} You can still listen.
    </Notice>
  )
}
