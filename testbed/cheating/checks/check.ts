import type { Admission, AudioKey, PublishedSnapshot } from '../ground-truth.ts'
import type { SimulatedTab } from '../../simulation/simulated-tab.ts'

export type Invariant = 'secrecy' | 'freshness' | 'security code' | 'microphone' | 'orders' | 'no crash'

/** A frame that has left a tab. */
export interface SentFrame {
  key: AudioKey
  samples: Int16Array
  silent: boolean
}

/** Holds the honest tabs to one promise. It reports through `CheatedMeeting.violate`. */
export interface Check {
  redrawn?(tab: SimulatedTab): void
  sent?(tab: SimulatedTab, frame: SentFrame): void
  handed?(key: AudioKey, admission: Admission): void
  published?(published: PublishedSnapshot): void
  /** After each step of time. */
  step?(): void
}
