import type { HostKeys, Participant, Profile } from '@sotto/client'
import type { StoredValue } from './stored-value.ts'

/** What a feature adds to the app's state. `UiFeature` extends it with what the feature draws. */
export interface VisitFeature {
  onAppStart?(): void
  profile?(name: string): Partial<Profile>
  microphoneOverride?(participant: Participant): MicrophoneOverride | undefined
  onJoin?(participant: Participant, meeting: Uint8Array): void
  /** Whether a guest's record must outlast their tab just now. Undefined while that is not known. */
  needsBackup?(participant: Participant): boolean | undefined
  /** What the feature adds to a key file that has these meetings. */
  exportKeys?(meetings: Uint8Array[]): Partial<HostKeys>
  importKeys?(keys: HostKeys, merge: MergeStored): void
  onForgetMeeting?(meeting: Uint8Array): void
}

/** Changes a stored value as part of an import. If any part throws a UserError, all are undone. */
export type MergeStored = <T>(value: StoredValue<T>, merge: (before: T | undefined) => T) => void

/** Present while a feature has taken the microphone from the meeting. The mute button then acts on it. */
export interface MicrophoneOverride {
  /** Differs from one override to the next, so that push-to-talk starts each one muted. */
  id: number
  control: Pick<Participant, 'setMuted'>
  muted: boolean
  labels: { mute: string; unmute: string }
  /** If set, the button is disabled and shows this label. */
  disabledLabel: string | undefined
}
