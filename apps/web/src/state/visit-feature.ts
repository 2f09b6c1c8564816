import type { Participant, Profile } from '@sotto/client'

/** What a feature adds to the app's state. `UiFeature` extends it with what the feature draws. */
export interface VisitFeature {
  onAppStart?(): void
  profile?(name: string): Partial<Profile>
  microphoneOverride?(participant: Participant): MicrophoneOverride | undefined
}

/** Present while a feature has taken the microphone from the meeting. The mute button then acts on it. */
export interface MicrophoneOverride {
  /** Differs from one override to the next, so that push-to-talk starts each one muted. */
  id: number
  control: Pick<Participant, 'setMuted'>
  muted: boolean
  /** Follows "Mute" or "Unmute" on the button. */
  labelSuffix: string
  /** If set, the button is disabled and shows this label. */
  disabledLabel: string | undefined
}
