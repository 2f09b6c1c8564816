import type { Admission, Key, News } from '../observer.ts'
import type { Tab } from '../tab.ts'

export type Invariant = 'secrecy' | 'freshness' | 'security code' | 'microphone' | 'orders' | 'no crash'

/** A frame that has left a tab. */
export interface SentFrame {
  key: Key
  samples: Int16Array
  silent: boolean
}

/** Holds the honest tabs to one promise. It reports through `World.violate`. */
export interface Check {
  redrawn?(tab: Tab): void
  sent?(tab: Tab, frame: SentFrame): void
  handed?(key: Key, admission: Admission): void
  published?(news: News): void
  /** After each step of time. */
  step?(): void
}
